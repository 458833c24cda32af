"""What every route stands on: access rules, bodies, forms, errors and middleware."""
