from eigenrank.cli import main

# Dask's workers import this module too.
if __name__ == "__main__":
    main()
