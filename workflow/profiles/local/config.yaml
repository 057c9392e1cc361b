cores: all
retries: 2
rerun-incomplete: true
scheduler: greedy
