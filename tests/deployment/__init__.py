"""The portal as it is deployed: real processes, real services, real faults."""
