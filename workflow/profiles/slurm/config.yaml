# sbatch takes an account, a partition and a time limit from here, or from SBATCH_ACCOUNT and the like.
cluster: >-
  sbatch --parsable --job-name=scmosaic-{rule} --output=logs/slurm-%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb}
cluster-status: job-status
cluster-cancel: scancel
jobs: 100
latency-wait: 60 # seconds until a shared disk shows another node's files
retries: 2
rerun-incomplete: true
scheduler: greedy
