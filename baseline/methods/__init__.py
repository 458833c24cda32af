"""The methods, each a package behind `interface.Method`. `registry` lists them."""
