"""The portal: accounts, licences, submissions and leaderboards."""
