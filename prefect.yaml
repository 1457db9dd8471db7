# Deploy with: EIGENRANK_SPEC=/absolute/path/to/spec.yaml prefect deploy --all
name: eigenrank

# The worker runs the installed package, so there is no code to fetch.
pull: []

deployments:
  - name: evaluate
    description: Rank every period in the source, or the ones named, and publish the results.
    entrypoint: eigenrank.flows.evaluation.evaluate
    parameters:
      spec: "{{ $EIGENRANK_SPEC }}"
    work_pool:
      name: eigenrank
