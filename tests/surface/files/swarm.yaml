name: surface
timezone: UTC
backends:
  own: {command: sh model.sh, model: small}
  spent: {command: sh spent-model.sh}
defaults: {sandbox: false, wake: false, handoff_limit: 50}
nodes:
  lead:
    command: sh agent.sh
    schedule: daily at 07:30
    team: open
    rubric: rubric.yaml
    deploys:
      post:
        command: [sh, -c, "env > seen/environment-deploy; echo Shipped", "{{ slug }}"]
        params: {slug: "[a-z]+"}
        files: [site]
      stuck: {command: [sh, -c, "touch seen/stuck; exec sleep 60"]}
    children:
      maker: {external: true, offers: [prose]}
      critic: {external: true}
      script: {command: sh agent.sh, schedule: "0 0 1 1 *", domain: [work], commit: true}
      thinker: {prompt: role.md.j2, backend: own, budget: {runs: 1, tokens: 100, usd: 5}}
      brancher:
        command: [sh, -c, "echo Leaf > site/leaf.txt; exit 1"]
        domain: [site]
        workspace: worktree
      limited: {prompt: role.md.j2, backend: spent}
      broken: {command: "false"}
      slow: {command: sleep 600}
  clock:
    command: "true"
    schedule: "* * * * *"
    catch_up: true
  abroad: {command: "true", schedule: daily at 09:00, host: elsewhere}
  diary: {external: true, private: true}
