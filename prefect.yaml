# Deploys the spec that EIGENRANK_SPEC names, or else the demo's. See docs/operating.md.
#   prefect worker start --pool eigenrank --type process
#   EIGENRANK_SPEC=suppliers.yaml prefect deploy --all
name: eigenrank

build:
  - eigenrank.deploy.find_spec:
      id: spec

# The worker runs the installed package, and reads the spec at its path on this machine.
# For a worker elsewhere, keep the spec in git, and replace the empty list with:
#   - prefect.deployments.steps.git_clone: {repository: "https://HOST/TEAM/specs.git", branch: main}
pull: []

deployments:
  - name: annual
    description: On 15 January, rank the last period that has closed.
    entrypoint: eigenrank.flows.ranking.scheduled
    parameters: {spec: "{{ spec.path }}", frequency: year}
    schedules: [{cron: "0 6 15 1 *", timezone: UTC}]
    work_pool: {name: eigenrank}

  - name: quarterly
    description: On the 15th after each quarter, rank the last period that has closed.
    entrypoint: eigenrank.flows.ranking.scheduled
    parameters: {spec: "{{ spec.path }}", frequency: quarter}
    schedules: [{cron: "0 6 15 1,4,7,10 *", timezone: UTC}]
    work_pool: {name: eigenrank}

  - name: backfill
    description: Rank a range of periods again.
    entrypoint: eigenrank.flows.ranking.backfill
    parameters: {spec: "{{ spec.path }}"}
    work_pool: {name: eigenrank}

  - name: evaluate
    description: Rank every finished period in the source, or the ones named.
    entrypoint: eigenrank.flows.ranking.evaluate
    parameters: {spec: "{{ spec.path }}"}
    work_pool: {name: eigenrank}
