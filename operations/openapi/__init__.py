"""What the OpenAPI schema says beyond the routes' own types: roles, errors and examples."""
