# Recorded from the release by `python -m tests.surface`. Never edit it by hand.
crontab:
- '# BEGIN cron-swarm surface (<root>/swarm.yaml)'
- '# Written by `cron-swarm install`, which replaces this block. Edit the config instead.'
- 30 7 * * * PATH=<path> SWARM_STATE_DIR=<root>/.swarm <program> --config <root>/swarm.yaml tick lead
- 0 0 1 1 * PATH=<path> SWARM_STATE_DIR=<root>/.swarm <program> --config <root>/swarm.yaml tick script
- '* * * * * PATH=<path> SWARM_STATE_DIR=<root>/.swarm <program> --config <root>/swarm.yaml tick clock'
- 14-59/20 * * * * PATH=<path> SWARM_STATE_DIR=<root>/.swarm <program> --config <root>/swarm.yaml tick clock --catch-up
- '*/5 * * * * PATH=<path> SWARM_STATE_DIR=<root>/.swarm <program> --config <root>/swarm.yaml daemon --keep'
- '# END cron-swarm surface'
answer GET /api/v1/events/stream:
  .: {type: object}
  .actor: {type: string}
  .at: {type: time}
  .data(link.created): {type: object}
  .handoff: {type: 'null'}
  .kind: {type: string, values: link.created}
  .node: {type: string}
  .root: {type: 'null'}
  .run: {type: 'null'}
  .seq: {type: integer}
answer GET /api/v1/handoff/list:
  .: {type: array}
  '[]': {type: object}
  '[].attempts': {type: integer}
  '[].branch': {type: 'null'}
  '[].created_at': {type: time}
  '[].ended_at': {type: time}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: task}
  '[].outcome': {type: 'null'}
  '[].part_of': {type: 'null'}
  '[].priority': {type: string}
  '[].reply_to': {type: 'null'}
  '[].result': {type: string}
  '[].root': {type: integer}
  '[].status': {type: string, values: done}
  '[].text': {type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].waiting_on': {type: 'null'}
answer GET /healthz:
  .: {type: object}
  .ok: {type: boolean}
answer of a refused request:
  .: {type: object}
  .error: {type: object}
  .error.code: {type: string, values: not_found|refused|unauthenticated|usage}
  .error.hint: {type: string}
  .error.message: {type: string}
answer of a webhook (on a repository):
  .: {type: object}
  .repeated: {type: boolean}
  .task: {type: integer}
answer of the tool ctx_list:
  .: {type: object}
  .content: {type: array}
  .content[]: {type: object}
  .content[].text: {type: string}
  .content[].type: {type: string}
  .isError: {type: boolean}
  .structuredContent: {type: object}
  .structuredContent.items: {type: array}
  .structuredContent.items[]: {type: object}
  .structuredContent.items[].age: {type: integer}
  .structuredContent.items[].expires_at: {type: null|time}
  .structuredContent.items[].key: {type: string}
  .structuredContent.items[].node: {type: string}
  .structuredContent.items[].stale: {type: boolean}
  .structuredContent.items[].updated_at: {type: time}
  .structuredContent.items[].updated_by: {type: string}
  .structuredContent.items[].value: {type: string}
  .structuredContent.items[].version: {type: integer}
answer of the tool handoff_show:
  .: {type: object}
  .content: {type: array}
  .content[]: {type: object}
  .content[].text: {type: string}
  .content[].type: {type: string}
  .isError: {type: boolean}
  .structuredContent: {type: object}
  .structuredContent.error: {type: object}
  .structuredContent.error.code: {type: string, values: not_found}
  .structuredContent.error.hint: {type: string}
  .structuredContent.error.message: {type: string}
answer of the tool other:
  .: {type: object}
  .content: {type: array}
  .content[]: {type: object}
  .content[].text: {type: string}
  .content[].type: {type: string}
  .isError: {type: boolean}
  .structuredContent: {type: object}
  .structuredContent.budgets: {type: array}
  .structuredContent.budgets[]: {type: object}
  .structuredContent.budgets[].cap: {type: integer}
  .structuredContent.budgets[].inherited: {type: boolean}
  .structuredContent.budgets[].left: {type: number}
  .structuredContent.budgets[].measure: {type: string}
  .structuredContent.budgets[].node: {type: string}
  .structuredContent.budgets[].used: {type: number}
  .structuredContent.by_backend: {type: array}
  .structuredContent.by_backend[]: {type: object}
  .structuredContent.by_backend[].backend: {type: string}
  .structuredContent.by_backend[].cost_usd: {type: number}
  .structuredContent.by_backend[].estimated: {type: integer}
  .structuredContent.by_backend[].estimated_usd: {type: 'null'}
  .structuredContent.by_backend[].runs: {type: integer}
  .structuredContent.by_backend[].tokens: {type: integer}
  .structuredContent.by_backend[].unpriced: {type: integer}
  .structuredContent.by_day: {type: array}
  .structuredContent.by_day[]: {type: object}
  .structuredContent.by_day[].cost_usd: {type: number}
  .structuredContent.by_day[].day: {type: string}
  .structuredContent.by_day[].estimated: {type: integer}
  .structuredContent.by_day[].estimated_usd: {type: 'null'}
  .structuredContent.by_day[].failed: {type: integer}
  .structuredContent.by_day[].runs: {type: integer}
  .structuredContent.by_day[].saved: {type: integer}
  .structuredContent.by_day[].skipped: {type: integer}
  .structuredContent.by_day[].tokens: {type: integer}
  .structuredContent.by_day[].unpriced: {type: integer}
  .structuredContent.by_node: {type: array}
  .structuredContent.by_node[]: {type: object}
  .structuredContent.by_node[].cost_usd: {type: number}
  .structuredContent.by_node[].estimated: {type: integer}
  .structuredContent.by_node[].estimated_usd: {type: 'null'}
  .structuredContent.by_node[].failed: {type: integer}
  .structuredContent.by_node[].node: {type: string}
  .structuredContent.by_node[].runs: {type: integer}
  .structuredContent.by_node[].saved: {type: integer}
  .structuredContent.by_node[].skipped: {type: integer}
  .structuredContent.by_node[].tokens: {type: integer}
  .structuredContent.by_node[].unpriced: {type: integer}
  .structuredContent.from: {type: string}
  .structuredContent.to: {type: string}
  .structuredContent.total: {type: object}
  .structuredContent.total.cost_usd: {type: number}
  .structuredContent.total.estimated: {type: integer}
  .structuredContent.total.estimated_usd: {type: 'null'}
  .structuredContent.total.failed: {type: integer}
  .structuredContent.total.runs: {type: integer}
  .structuredContent.total.saved: {type: integer}
  .structuredContent.total.skipped: {type: integer}
  .structuredContent.total.tokens: {type: integer}
  .structuredContent.total.unpriced: {type: integer}
answer of the tool whoami:
  .: {type: object}
  .content: {type: array}
  .content[]: {type: object}
  .content[].text: {type: string}
  .content[].type: {type: string}
  .isError: {type: boolean}
  .structuredContent: {type: object}
  .structuredContent.children: {type: array}
  .structuredContent.name: {type: string}
  .structuredContent.parent: {type: string}
  .structuredContent.swarm: {type: string}
briefing:
  .: {type: object}
  .board: {type: object}
  .board.offers: {type: object}
  .board.offers.maker: {type: array}
  .board.offers.maker[]: {type: string}
  .board.peers: {type: array}
  .board.peers[]: {type: string}
  .board.rubric: {type: null|object}
  .board.rubric.threshold: {type: number}
  .board.rubric.weights: {type: object}
  .board.rubric.weights.worth: {type: number}
  .children: {type: array}
  .children[]: {type: object}
  .children[].description: {type: 'null'}
  .children[].domain: {type: array}
  .children[].domain[]: {type: string}
  .children[].handoff_limit: {type: integer}
  .children[].hours: {type: 'null'}
  .children[].lands: {type: boolean}
  .children[].last_answer: {type: null|string}
  .children[].last_status: {type: null|string}
  .children[].last_task: {type: integer|null}
  .children[].leads: {type: array}
  .children[].name: {type: string}
  .children[].next_run: {type: null|time}
  .children[].queue: {type: array}
  .children[].queue[]: {type: object}
  .children[].queue[].id: {type: integer}
  .children[].queue[].priority: {type: string}
  .children[].queue[].status: {type: string, values: open}
  .children[].queue[].text: {type: string}
  .children[].queued: {type: integer}
  .children[].wake_priority: {type: 'null'}
  .children[].wakes: {type: boolean}
  .commits: {type: array}
  .commits[]: {type: object}
  .commits[].at: {type: time}
  .commits[].file_count: {type: integer}
  .commits[].files: {type: array}
  .commits[].files[]: {type: string}
  .commits[].node: {type: string}
  .commits[].repository: {type: string}
  .commits[].sha: {type: string}
  .commits[].subject: {type: string}
  .commits[].task: {type: integer}
  .context: {type: array}
  .context[]: {type: object}
  .context[].age: {type: integer}
  .context[].expires_at: {type: null|time}
  .context[].key: {type: string}
  .context[].node: {type: string}
  .context[].stale: {type: boolean}
  .context[].updated_at: {type: time}
  .context[].updated_by: {type: string}
  .context[].value: {type: string}
  .context[].version: {type: integer}
  .deploys: {type: object}
  .deploys.post: {optional: true, type: object}
  .deploys.post.slug: {type: string}
  .deploys.stuck: {optional: true, type: object}
  .domain: {type: array}
  .domain[]: {type: string}
  .health: {type: null|object}
  .health.healthy: {type: boolean}
  .health.holds: {type: array}
  .health.holds[]: {type: object}
  .health.holds[].backend: {type: null|string}
  .health.holds[].by: {type: string}
  .health.holds[].every: {type: 'null'}
  .health.holds[].kind: {type: string, values: budget|cool-down|pause}
  .health.holds[].node: {type: null|string}
  .health.holds[].reason: {type: string}
  .health.holds[].scope: {type: string}
  .health.holds[].since: {type: null|time}
  .health.holds[].subtree: {type: boolean}
  .health.holds[].until: {type: time}
  .health.notes: {type: array}
  .health.notes[]: {type: object}
  .health.notes[].hint: {type: string}
  .health.notes[].kind: {type: string}
  .health.notes[].message: {type: string}
  .health.notes[].node: {type: string}
  .health.problems: {type: array}
  .health.problems[]: {type: object}
  .health.problems[].hint: {type: string}
  .health.problems[].kind: {type: string}
  .health.problems[].message: {type: string}
  .health.problems[].node: {type: null|string}
  .last_run: {type: null|object}
  .last_run.answer: {type: string}
  .last_run.backend: {type: 'null'}
  .last_run.cost_is_unknown: {type: boolean}
  .last_run.cost_usd: {type: 'null'}
  .last_run.ended_at: {type: time}
  .last_run.estimated_usd: {type: 'null'}
  .last_run.excused: {type: boolean}
  .last_run.host: {type: string}
  .last_run.id: {type: integer}
  .last_run.model: {type: 'null'}
  .last_run.network: {type: 'null'}
  .last_run.node: {type: string}
  .last_run.reason: {type: 'null'}
  .last_run.started_at: {type: time}
  .last_run.status: {type: string, values: ok}
  .last_run.stopped: {type: boolean}
  .last_run.task: {type: integer}
  .last_run.tick: {type: 'null'}
  .last_run.token_detail: {type: 'null'}
  .last_run.tokens: {type: 'null'}
  .last_run.trigger: {type: string, values: manual}
  .lessons: {type: array}
  .lessons[]: {type: object}
  .lessons[].node: {type: string}
  .lessons[].text: {type: string}
  .more_reports: {type: integer}
  .node: {type: string}
  .now: {type: time}
  .parent: {type: string}
  .reports: {type: array}
  .reports[]: {type: object}
  .reports[].attempts: {type: integer}
  .reports[].branch: {type: 'null'}
  .reports[].created_at: {type: time}
  .reports[].ended_at: {type: 'null'}
  .reports[].from: {type: string}
  .reports[].id: {type: integer}
  .reports[].kind: {type: string, values: notice|report}
  .reports[].outcome: {type: null|string, values: blocked|done}
  .reports[].part_of: {type: 'null'}
  .reports[].priority: {type: string}
  .reports[].reply_to: {type: integer|null}
  .reports[].result: {type: 'null'}
  .reports[].root: {type: integer}
  .reports[].status: {type: string, values: in-progress}
  .reports[].text: {type: string}
  .reports[].to: {type: string}
  .reports[].updated_at: {type: time}
  .reports[].waiting_on: {type: 'null'}
  .results: {optional: true, type: array}
  .results[]: {type: string}
  .task: {type: null|object}
  .task.attachments: {optional: true, type: array}
  .task.attachments[]: {type: object}
  .task.attachments[].content: {optional: true, type: string}
  .task.attachments[].id: {optional: true, type: integer}
  .task.attachments[].name: {type: string}
  .task.attachments[].sha256: {optional: true, type: string}
  .task.attachments[].size: {optional: true, type: integer}
  .task.attachments[].url: {optional: true, type: string}
  .task.attempts: {type: integer}
  .task.branch: {type: 'null'}
  .task.claims: {type: array}
  .task.claims[]: {type: object}
  .task.claims[].answer: {type: null|string}
  .task.claims[].ended_at: {type: null|time}
  .task.claims[].holder: {type: string}
  .task.claims[].lease_until: {type: null|time}
  .task.claims[].note: {type: 'null'}
  .task.claims[].outcome: {type: null|string, values: delegated}
  .task.claims[].run: {type: integer|null}
  .task.claims[].started_at: {type: time}
  .task.created_at: {type: time}
  .task.criteria: {optional: true, type: array}
  .task.criteria[]: {type: string}
  .task.decision: {optional: true, type: string}
  .task.depends_on: {optional: true, type: array}
  .task.depends_on[]: {type: integer}
  .task.due: {optional: true, type: time}
  .task.ended_at: {type: 'null'}
  .task.evidence: {optional: true, type: array}
  .task.evidence[]: {type: string}
  .task.exclude: {optional: true, type: array}
  .task.exclude[]: {type: string}
  .task.from: {type: string}
  .task.history: {type: array}
  .task.history[]: {type: object}
  .task.history[].actor: {type: string}
  .task.history[].at: {type: time}
  .task.history[].data(handoff.in-progress): {type: object}
  .task.history[].data(handoff.in-progress).was: {type: string}
  .task.history[].data(handoff.merged): {type: object}
  .task.history[].data(handoff.merged).text: {type: string}
  .task.history[].data(handoff.open): {type: object}
  .task.history[].data(handoff.open).text: {optional: true, type: string}
  .task.history[].data(handoff.open).was: {type: string}
  .task.history[].data(handoff.proposal): {type: object}
  .task.history[].data(handoff.proposal).stage: {type: string}
  .task.history[].data(handoff.sent): {type: object}
  .task.history[].data(handoff.sent).from: {type: string}
  .task.history[].data(handoff.sent).kind: {type: string, values: task}
  .task.history[].data(handoff.sent).status: {type: string, values: backlog|open|waiting}
  .task.history[].data(handoff.waiting): {type: object}
  .task.history[].data(handoff.waiting).text: {type: string}
  .task.history[].data(handoff.waiting).waiting_on: {type: string}
  .task.history[].data(handoff.waiting).was: {type: string}
  .task.history[].handoff: {type: integer}
  .task.history[].kind: {type: string, values: handoff.in-progress|handoff.merged|handoff.open|handoff.proposal|handoff.sent|handoff.waiting}
  .task.history[].node: {type: string}
  .task.history[].root: {type: integer}
  .task.history[].run: {type: integer|null}
  .task.history[].seq: {type: integer}
  .task.id: {type: integer}
  .task.kind: {type: string, values: task}
  .task.merged: {optional: true, type: array}
  .task.merged[]: {type: integer}
  .task.outcome: {type: 'null'}
  .task.part_of: {type: 'null'}
  .task.parts: {type: array}
  .task.parts[]: {type: object}
  .task.parts[].artifacts: {optional: true, type: array}
  .task.parts[].artifacts[]: {type: object}
  .task.parts[].artifacts[].content: {optional: true, type: string}
  .task.parts[].artifacts[].id: {optional: true, type: integer}
  .task.parts[].artifacts[].name: {type: string}
  .task.parts[].artifacts[].sha256: {optional: true, type: string}
  .task.parts[].artifacts[].size: {optional: true, type: integer}
  .task.parts[].artifacts[].url: {optional: true, type: string}
  .task.parts[].attempts: {optional: true, type: integer}
  .task.parts[].branch: {optional: true, type: 'null'}
  .task.parts[].created_at: {optional: true, type: time}
  .task.parts[].ended_at: {optional: true, type: time}
  .task.parts[].from: {optional: true, type: string}
  .task.parts[].id: {type: integer}
  .task.parts[].kind: {type: string, values: deploy|task}
  .task.parts[].outcome: {optional: true, type: 'null'}
  .task.parts[].part_of: {optional: true, type: integer}
  .task.parts[].priority: {optional: true, type: string}
  .task.parts[].reply_to: {optional: true, type: 'null'}
  .task.parts[].result: {type: string}
  .task.parts[].root: {optional: true, type: integer}
  .task.parts[].standing: {optional: true, type: string}
  .task.parts[].status: {type: string, values: done|succeeded}
  .task.parts[].text: {type: string}
  .task.parts[].to: {optional: true, type: string}
  .task.parts[].updated_at: {optional: true, type: time}
  .task.parts[].waiting_on: {optional: true, type: 'null'}
  .task.prerequisites: {optional: true, type: array}
  .task.prerequisites[]: {type: object}
  .task.prerequisites[].artifacts: {optional: true, type: array}
  .task.prerequisites[].artifacts[]: {type: object}
  .task.prerequisites[].artifacts[].content: {optional: true, type: string}
  .task.prerequisites[].artifacts[].id: {optional: true, type: integer}
  .task.prerequisites[].artifacts[].name: {type: string}
  .task.prerequisites[].artifacts[].sha256: {optional: true, type: string}
  .task.prerequisites[].artifacts[].size: {optional: true, type: integer}
  .task.prerequisites[].artifacts[].url: {optional: true, type: string}
  .task.prerequisites[].attachments: {type: array}
  .task.prerequisites[].attachments[]: {type: object}
  .task.prerequisites[].attachments[].id: {optional: true, type: integer}
  .task.prerequisites[].attachments[].name: {type: string}
  .task.prerequisites[].attachments[].sha256: {optional: true, type: string}
  .task.prerequisites[].attachments[].size: {optional: true, type: integer}
  .task.prerequisites[].attachments[].url: {optional: true, type: string}
  .task.prerequisites[].attempts: {type: integer}
  .task.prerequisites[].branch: {type: 'null'}
  .task.prerequisites[].confidence: {optional: true, type: number}
  .task.prerequisites[].created_at: {type: time}
  .task.prerequisites[].criteria: {optional: true, type: array}
  .task.prerequisites[].criteria[]: {type: string}
  .task.prerequisites[].data: {optional: true, type: object}
  .task.prerequisites[].data.pages: {type: integer}
  .task.prerequisites[].due: {optional: true, type: time}
  .task.prerequisites[].ended_at: {type: time}
  .task.prerequisites[].evidence: {optional: true, type: array}
  .task.prerequisites[].evidence[]: {type: string}
  .task.prerequisites[].exclude: {optional: true, type: array}
  .task.prerequisites[].exclude[]: {type: string}
  .task.prerequisites[].expect: {optional: true, type: array}
  .task.prerequisites[].expect[]: {type: string}
  .task.prerequisites[].from: {type: string}
  .task.prerequisites[].id: {type: integer}
  .task.prerequisites[].kind: {type: string, values: task}
  .task.prerequisites[].outcome: {type: 'null'}
  .task.prerequisites[].part_of: {type: 'null'}
  .task.prerequisites[].priority: {type: string}
  .task.prerequisites[].proposal: {optional: true, type: object}
  .task.prerequisites[].proposal.score: {type: number}
  .task.prerequisites[].proposal.scores: {type: object}
  .task.prerequisites[].proposal.scores.worth: {type: number}
  .task.prerequisites[].proposal.stage: {type: string}
  .task.prerequisites[].proposal.threshold: {type: number}
  .task.prerequisites[].reply_to: {type: 'null'}
  .task.prerequisites[].result: {type: string}
  .task.prerequisites[].result_version: {optional: true, type: integer}
  .task.prerequisites[].reviewer: {optional: true, type: string}
  .task.prerequisites[].root: {type: integer}
  .task.prerequisites[].scope: {optional: true, type: string}
  .task.prerequisites[].status: {type: string, values: done}
  .task.prerequisites[].text: {type: string}
  .task.prerequisites[].title: {type: string}
  .task.prerequisites[].to: {type: string}
  .task.prerequisites[].updated_at: {type: time}
  .task.prerequisites[].verdicts: {optional: true, type: array}
  .task.prerequisites[].verdicts[]: {type: object}
  .task.prerequisites[].verdicts[].artifacts: {type: array}
  .task.prerequisites[].verdicts[].artifacts[]: {type: object}
  .task.prerequisites[].verdicts[].artifacts[].id: {optional: true, type: integer}
  .task.prerequisites[].verdicts[].artifacts[].name: {type: string}
  .task.prerequisites[].verdicts[].artifacts[].sha256: {optional: true, type: string}
  .task.prerequisites[].verdicts[].artifacts[].size: {optional: true, type: integer}
  .task.prerequisites[].verdicts[].artifacts[].url: {optional: true, type: string}
  .task.prerequisites[].verdicts[].at: {type: time}
  .task.prerequisites[].verdicts[].by: {type: string}
  .task.prerequisites[].verdicts[].evidence: {type: string}
  .task.prerequisites[].verdicts[].verdict: {type: string}
  .task.prerequisites[].verification: {optional: true, type: string}
  .task.prerequisites[].waiting_on: {type: 'null'}
  .task.priority: {type: string}
  .task.proposal: {optional: true, type: object}
  .task.proposal.score: {type: number}
  .task.proposal.scores: {type: object}
  .task.proposal.scores.worth: {type: number}
  .task.proposal.stage: {type: string}
  .task.proposal.threshold: {type: number}
  .task.reply_to: {type: integer|null}
  .task.result: {type: 'null'}
  .task.root: {type: integer}
  .task.scope: {optional: true, type: string}
  .task.status: {type: string, values: in-progress}
  .task.text: {type: string}
  .task.title: {optional: true, type: string}
  .task.to: {type: string}
  .task.updated_at: {type: time}
  .task.waiting_on: {type: 'null'}
briefing (on a repository):
  .: {type: object}
  .children: {type: array}
  .children[]: {type: object}
  .children[].description: {type: null|string}
  .children[].domain: {type: array}
  .children[].domain[]: {type: string}
  .children[].handoff_limit: {type: integer}
  .children[].hours: {type: null|string}
  .children[].lands: {type: boolean}
  .children[].last_answer: {type: null|string}
  .children[].last_status: {type: null|string}
  .children[].last_task: {type: integer|null}
  .children[].leads: {type: array}
  .children[].name: {type: string}
  .children[].next_run: {type: null|time}
  .children[].queue: {type: array}
  .children[].queued: {type: integer}
  .children[].wake_priority: {type: null|string}
  .children[].wakes: {type: boolean}
  .commits: {type: array}
  .commits[]: {type: object}
  .commits[].at: {type: time}
  .commits[].file_count: {type: integer}
  .commits[].files: {type: array}
  .commits[].files[]: {type: string}
  .commits[].node: {type: string}
  .commits[].repository: {type: string}
  .commits[].sha: {type: string}
  .commits[].subject: {type: string}
  .commits[].task: {type: integer}
  .context: {type: array}
  .context[]: {type: object}
  .context[].age: {type: integer}
  .context[].expires_at: {type: 'null'}
  .context[].key: {type: string}
  .context[].node: {type: string}
  .context[].stale: {type: boolean}
  .context[].updated_at: {type: time}
  .context[].updated_by: {type: string}
  .context[].value: {type: string}
  .context[].version: {type: integer}
  .deploys: {type: object}
  .deploys.live: {type: object}
  .domain: {type: array}
  .domain[]: {type: string}
  .health: {type: object}
  .health.healthy: {type: boolean}
  .health.holds: {type: array}
  .health.notes: {type: array}
  .health.problems: {type: array}
  .last_run: {type: null|object}
  .last_run.answer: {type: string}
  .last_run.backend: {type: 'null'}
  .last_run.cost_is_unknown: {type: boolean}
  .last_run.cost_usd: {type: 'null'}
  .last_run.ended_at: {type: time}
  .last_run.estimated_usd: {type: 'null'}
  .last_run.excused: {type: boolean}
  .last_run.host: {type: string}
  .last_run.id: {type: integer}
  .last_run.model: {type: 'null'}
  .last_run.network: {type: 'null'}
  .last_run.node: {type: string}
  .last_run.reason: {type: 'null'}
  .last_run.started_at: {type: time}
  .last_run.status: {type: string, values: ok}
  .last_run.stopped: {type: boolean}
  .last_run.task: {type: integer}
  .last_run.tick: {type: 'null'}
  .last_run.token_detail: {type: 'null'}
  .last_run.tokens: {type: 'null'}
  .last_run.trigger: {type: string, values: manual}
  .more_reports: {type: integer}
  .node: {type: string}
  .now: {type: time}
  .parent: {type: string}
  .reports: {type: array}
  .reports[]: {type: object}
  .reports[].attempts: {type: integer}
  .reports[].branch: {type: 'null'}
  .reports[].created_at: {type: time}
  .reports[].ended_at: {type: 'null'}
  .reports[].from: {type: string}
  .reports[].id: {type: integer}
  .reports[].kind: {type: string, values: notice}
  .reports[].outcome: {type: 'null'}
  .reports[].part_of: {type: 'null'}
  .reports[].priority: {type: string}
  .reports[].reply_to: {type: integer}
  .reports[].result: {type: 'null'}
  .reports[].root: {type: integer}
  .reports[].status: {type: string, values: in-progress}
  .reports[].text: {type: string}
  .reports[].to: {type: string}
  .reports[].updated_at: {type: time}
  .reports[].waiting_on: {type: 'null'}
  .results: {optional: true, type: array}
  .results[]: {type: string}
  .task: {type: null|object}
  .task.attempts: {type: integer}
  .task.branch: {type: 'null'}
  .task.claims: {type: array}
  .task.claims[]: {type: object}
  .task.claims[].answer: {type: 'null'}
  .task.claims[].ended_at: {type: 'null'}
  .task.claims[].holder: {type: string}
  .task.claims[].lease_until: {type: 'null'}
  .task.claims[].note: {type: 'null'}
  .task.claims[].outcome: {type: 'null'}
  .task.claims[].run: {type: integer}
  .task.claims[].started_at: {type: time}
  .task.created_at: {type: time}
  .task.ended_at: {type: 'null'}
  .task.from: {type: string}
  .task.history: {type: array}
  .task.history[]: {type: object}
  .task.history[].actor: {type: string}
  .task.history[].at: {type: time}
  .task.history[].data(handoff.in-progress): {type: object}
  .task.history[].data(handoff.in-progress).was: {type: string}
  .task.history[].data(handoff.sent): {type: object}
  .task.history[].data(handoff.sent).from: {type: string}
  .task.history[].data(handoff.sent).kind: {type: string, values: task}
  .task.history[].data(handoff.sent).status: {type: string, values: open}
  .task.history[].handoff: {type: integer}
  .task.history[].kind: {type: string, values: handoff.in-progress|handoff.sent}
  .task.history[].node: {type: string}
  .task.history[].root: {type: integer}
  .task.history[].run: {type: integer|null}
  .task.history[].seq: {type: integer}
  .task.id: {type: integer}
  .task.kind: {type: string, values: task}
  .task.outcome: {type: 'null'}
  .task.part_of: {type: 'null'}
  .task.parts: {type: array}
  .task.priority: {type: string}
  .task.reply_to: {type: 'null'}
  .task.result: {type: 'null'}
  .task.root: {type: integer}
  .task.status: {type: string, values: in-progress}
  .task.text: {type: string}
  .task.to: {type: string}
  .task.updated_at: {type: time}
  .task.waiting_on: {type: 'null'}
command approval:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval approve:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval export:
  argument 1: {required: true, type: integer}
  argument 2: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval fetch:
  --in-commit: {type: flag}
  argument 1: {required: true, type: integer}
  argument 2: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval files:
  --against: {type: integer}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval list:
  --after: {type: integer}
  --before: {type: integer}
  --limit: {default: '50', type: integer}
  --node: {type: string}
  --status: {choices: approved|expired|pending|rejected|superseded, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval reject:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval reopen:
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval show:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command approval tweak:
  --text: {required: true, type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command audit:
  --limit: {default: '100', type: integer}
  --since: {default: 7d, type: string}
  --until: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command backup:
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command cron-swarm:
  --as-node: {repeats: true, type: string}
  --config: {type: string}
  --from: {repeats: true, type: string}
  --help: {type: flag}
  --json: {type: flag}
  --version: {type: flag}
  -h: {type: flag}
  callers: {takes: node|operator}
  common: {takes: ''}
command ctx:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ctx delete:
  --if-version: {type: integer}
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ctx get:
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ctx history:
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ctx list:
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ctx set:
  --if-version: {type: integer}
  --keep-ttl: {type: flag}
  --key: {required: true, type: string}
  --node: {type: string}
  --ttl: {type: string}
  --value: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command daemon:
  --keep: {type: flag}
  --once: {type: flag}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deliver:
  argument 1: {choices: issue|mail|notify|pull_request|reply|telegram, required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command demo:
  argument 1: {type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy cancel:
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy list:
  --after: {type: integer}
  --limit: {default: '50', type: integer}
  --node: {type: string}
  --status: {choices: cancelled|failed|queued|running|succeeded|unknown, type: string}
  --target: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy log:
  --offset: {default: '0', type: integer}
  --tail: {type: flag}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy preview:
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy request:
  --detach: {type: flag}
  --param: {repeats: true, type: string}
  --part-of: {type: integer}
  --relay: {type: flag}
  --summary: {required: true, type: string}
  argument 1: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy resolve:
  --outcome: {choices: failed|succeeded, default: failed, type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy rollback:
  --node: {type: string}
  --over: {type: integer}
  --to: {type: integer}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command deploy show:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command doctor:
  --current-env: {type: flag}
  --quick: {type: flag}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command events:
  --after: {type: integer}
  --follow: {type: flag}
  --limit: {default: '50', type: integer}
  --root: {type: integer}
  --since: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff accept:
  --remark: {repeats: true, type: string}
  --result-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff block:
  --lease-token: {type: string}
  --owner: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff cancel:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff claim:
  --for: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff comment:
  --keep: {type: flag}
  --text: {required: true, type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff diff:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff done:
  --artifact: {repeats: true, type: string}
  --confidence: {type: number}
  --data: {type: string}
  --lease-token: {type: string}
  --review: {type: flag}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff fetch:
  argument 1: {required: true, type: integer}
  argument 2: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff list:
  --after: {type: integer}
  --before: {type: integer}
  --kind: {choices: digest|notice|report|task, type: string}
  --limit: {default: '50', type: integer}
  --node: {type: string}
  --pool: {type: flag}
  --queue: {type: flag}
  --search: {type: string}
  --since: {type: string}
  --status: {choices: backlog|blocked|cancelled|done|failed|in-progress|open|review|shelved|unfinished|waiting, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff merge:
  --into: {required: true, type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff nodes:
  --active-within: {type: string}
  --offers: {repeats: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff pass:
  --lease-token: {type: string}
  --text: {type: string}
  --to: {required: true, type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff progress:
  --for: {type: string}
  --lease-token: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff promote:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff propose:
  --attach: {repeats: true, type: string}
  --score: {repeats: true, type: string}
  --text: {type: string}
  --title: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff read:
  --id: {repeats: true, type: integer}
  --through: {type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff refute:
  --artifact: {repeats: true, type: string}
  --evidence: {type: string}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff release:
  --lease-token: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff reply:
  --ask: {type: flag}
  --instead-of: {type: integer}
  --lease-token: {type: string}
  --text: {required: true, type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff retry:
  --if-waiting: {type: flag}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff return:
  --remark: {repeats: true, type: string}
  --result-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff revert:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff send:
  --at: {type: string}
  --attach: {repeats: true, type: string}
  --backlog: {type: flag}
  --criteria: {repeats: true, type: string}
  --depends-on: {repeats: true, type: integer}
  --detach: {type: flag}
  --due: {type: string}
  --evidence: {repeats: true, type: string}
  --exclude: {repeats: true, type: string}
  --expect: {repeats: true, type: string}
  --needs: {repeats: true, type: string}
  --part-of: {type: integer}
  --priority: {choices: high|low|normal|urgent, default: normal, type: string}
  --relay: {type: flag}
  --reviewer: {type: string}
  --scope: {type: string}
  --text: {type: string}
  --title: {type: string}
  --to: {repeats: true, type: string}
  --wait: {type: flag}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff show:
  --peek: {type: flag}
  --wait: {type: flag}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff similar:
  --limit: {default: '10', type: integer}
  --text: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff submit:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff unblock:
  --blocker-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff unread:
  --id: {repeats: true, required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff verify:
  --artifact: {repeats: true, type: string}
  --evidence: {type: string}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command handoff watch:
  --stop: {type: flag}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command inbox:
  --clear: {type: flag}
  --limit: {default: '200', type: integer}
  --peek: {type: flag}
  --skip: {default: '0', type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command init:
  --forge: {repeats: true, type: string}
  --forge-token: {repeats: true, type: string}
  --name: {type: string}
  --no-sandbox: {type: flag}
  --template: {choices: board|minimal|pipeline|repo|site|studio, default: minimal, type: string}
  argument 1: {type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command install:
  --crontab: {type: string}
  --dry-run: {type: flag}
  --host: {type: string}
  --image: {type: string}
  --namespace: {type: string}
  --output: {type: string}
  --target: {choices: cron|kubernetes|systemd, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command lesson:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command lesson add:
  --node: {type: string}
  --text: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command lesson list:
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command lesson remove:
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command login:
  --url: {type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command logout:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command logs:
  --briefing: {type: flag}
  --follow: {type: flag}
  --offset: {default: '0', type: integer}
  --raw: {type: flag}
  --run: {type: integer}
  --tail: {type: flag}
  argument 1: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command mcp:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx delete:
  --if-version: {type: integer}
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx get:
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx history:
  --key: {required: true, type: string}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx list:
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory ctx set:
  --if-version: {type: integer}
  --keep-ttl: {type: flag}
  --key: {required: true, type: string}
  --node: {type: string}
  --ttl: {type: string}
  --value: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff accept:
  --remark: {repeats: true, type: string}
  --result-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff block:
  --lease-token: {type: string}
  --owner: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff cancel:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff claim:
  --for: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff comment:
  --keep: {type: flag}
  --text: {required: true, type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff diff:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff done:
  --artifact: {repeats: true, type: string}
  --confidence: {type: number}
  --data: {type: string}
  --lease-token: {type: string}
  --review: {type: flag}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff fetch:
  argument 1: {required: true, type: integer}
  argument 2: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff list:
  --after: {type: integer}
  --before: {type: integer}
  --kind: {choices: digest|notice|report|task, type: string}
  --limit: {default: '50', type: integer}
  --node: {type: string}
  --pool: {type: flag}
  --queue: {type: flag}
  --search: {type: string}
  --since: {type: string}
  --status: {choices: backlog|blocked|cancelled|done|failed|in-progress|open|review|shelved|unfinished|waiting, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff merge:
  --into: {required: true, type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff nodes:
  --active-within: {type: string}
  --offers: {repeats: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff pass:
  --lease-token: {type: string}
  --text: {type: string}
  --to: {required: true, type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff progress:
  --for: {type: string}
  --lease-token: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff promote:
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff propose:
  --attach: {repeats: true, type: string}
  --score: {repeats: true, type: string}
  --text: {type: string}
  --title: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff read:
  --id: {repeats: true, type: integer}
  --through: {type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff refute:
  --artifact: {repeats: true, type: string}
  --evidence: {type: string}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff release:
  --lease-token: {type: string}
  --text: {type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff reply:
  --ask: {type: flag}
  --instead-of: {type: integer}
  --lease-token: {type: string}
  --text: {required: true, type: string}
  argument 1: {type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff retry:
  --if-waiting: {type: flag}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff return:
  --remark: {repeats: true, type: string}
  --result-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff revert:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff send:
  --at: {type: string}
  --attach: {repeats: true, type: string}
  --backlog: {type: flag}
  --criteria: {repeats: true, type: string}
  --depends-on: {repeats: true, type: integer}
  --detach: {type: flag}
  --due: {type: string}
  --evidence: {repeats: true, type: string}
  --exclude: {repeats: true, type: string}
  --expect: {repeats: true, type: string}
  --needs: {repeats: true, type: string}
  --part-of: {type: integer}
  --priority: {choices: high|low|normal|urgent, default: normal, type: string}
  --relay: {type: flag}
  --reviewer: {type: string}
  --scope: {type: string}
  --text: {type: string}
  --title: {type: string}
  --to: {repeats: true, type: string}
  --wait: {type: flag}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff show:
  --peek: {type: flag}
  --wait: {type: flag}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff similar:
  --limit: {default: '10', type: integer}
  --text: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff submit:
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff unblock:
  --blocker-version: {type: integer}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff unread:
  --id: {repeats: true, required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff verify:
  --artifact: {repeats: true, type: string}
  --evidence: {type: string}
  --text: {type: string}
  argument 1: {required: true, type: integer}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command memory handoff watch:
  --stop: {type: flag}
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command network:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command network allow:
  --node: {required: true, type: string}
  argument 1: {repeats: true, required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command network list:
  --node: {type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command network request:
  --detach: {type: flag}
  --summary: {required: true, type: string}
  argument 1: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command network revoke:
  --node: {required: true, type: string}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command nodes:
  --active-within: {type: string}
  --offers: {repeats: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command pause:
  --all: {type: flag}
  --alone: {type: flag}
  --for: {type: string}
  --kill: {type: flag}
  --reason: {type: string}
  argument 1: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command plan:
  --crontab: {type: string}
  --host: {type: string}
  --image: {type: string}
  --namespace: {type: string}
  --next: {default: '3', maximum: 1000, minimum: 1, type: integer}
  --output: {type: string}
  --target: {choices: cron|kubernetes|systemd, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command propose:
  --attach: {repeats: true, type: string}
  --score: {repeats: true, type: string}
  --text: {type: string}
  --title: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command recheck:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command rehearse:
  --backend: {type: string}
  --run: {maximum: 9223372036854775807, minimum: 0, type: integer}
  --text: {type: string}
  --tree: {type: flag}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command restore:
  --empty: {type: flag}
  --other-swarm: {type: flag}
  argument 1: {type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command results:
  --days: {default: '7', type: integer}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command resume:
  --all: {type: flag}
  --backend: {type: string}
  --swarm: {type: flag}
  argument 1: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command run:
  --dry-run: {type: flag}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command runs:
  --after: {type: integer}
  --before: {type: integer}
  --limit: {default: '50', type: integer}
  --node: {type: string}
  --since: {type: string}
  --status: {choices: failed|limited|lost|ok|queued|running|skipped|stopped|timeout, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command schema:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command serve:
  --host: {default: 127.0.0.1, type: string}
  --port: {default: '8787', maximum: 65535, minimum: 0, type: integer}
  --rate-limit: {default: '1200', maximum: 1000000000, minimum: 0, type: integer}
  --tls-cert: {type: string}
  --tls-key: {type: string}
  --url: {repeats: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command ship:
  argument 1: {maximum: 9223372036854775807, minimum: 0, required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command status:
  --check: {type: flag}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command stop:
  argument 1: {required: true, type: integer}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command throttle:
  --alone: {type: flag}
  --every: {required: true, type: string}
  --for: {type: string}
  --reason: {type: string}
  argument 1: {required: true, type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command tick:
  --catch-up: {type: flag}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command timers:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command token:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command token create:
  --ttl: {type: string}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command token list:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command token revoke:
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command token rotate:
  --grace: {type: string}
  --ttl: {type: string}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command tree:
  argument 1: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command trigger:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command trigger show:
  --before: {type: integer}
  --limit: {default: '50', type: integer}
  argument 1: {required: true, type: string}
  argument 2: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command uninstall:
  --crontab: {type: string}
  --dry-run: {type: flag}
  --name: {type: string}
  --output: {type: string}
  --target: {choices: cron|kubernetes|systemd, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command up:
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command usage:
  --days: {default: '7', type: integer}
  --node: {type: string}
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command validate:
  --strict: {type: flag}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command wake:
  --parallel: {type: flag}
  argument 1: {required: true, type: string}
  callers: {takes: operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
command whoami:
  callers: {takes: node|operator}
  common: {takes: --as-node|--config|--from|--help|--json|-h}
environment of a deploy:
  .: {type: object}
  .HOME: {type: string}
  .LANG: {type: string}
  .PATH: {type: string}
  .SWARM_DEPLOY: {type: integer}
  .SWARM_FILES: {type: string}
environment of a deploy_of_a_commit (on a repository):
  .: {type: object}
  .HOME: {type: string}
  .LANG: {type: string}
  .PATH: {type: string}
  .SWARM_COMMIT: {type: string}
  .SWARM_DEPLOY: {type: integer}
  .SWARM_FILES: {type: string}
environment of a run:
  .: {type: object}
  .HOME: {type: string}
  .LANG: {type: string}
  .PATH: {type: string}
  .SWARM_HANDOFF: {type: integer|string}
  .SWARM_NODE: {type: string}
  .SWARM_RUN: {type: integer}
  .SWARM_SOCKET: {type: string}
exit codes:
  approval approve 1 --as-node lead: {error: refused, exit: 3}
  ctx get --node lead --key missing: {error: not_found, exit: 4}
  ctx set --node lead --key theme --value light --if-version 9: {error: refused, exit: 3}
  handoff claim --as-node diary: {error: not_found, exit: 4}
  handoff send --text Nobody: {error: usage, exit: 2}
  handoff send --to diary --text Hello --as-node maker: {error: refused, exit: 3}
  handoff show 9999: {error: not_found, exit: 4}
  no-such-command: {error: usage, exit: 2}
  restore ../missing: {error: not_found, exit: 4}
  run brancher: {exit: 1}
  run broken: {exit: 1}
  run limited: {exit: 1}
  status --config ../missing.yaml: {error: config, exit: 2}
  status --no-such-flag: {error: usage, exit: 2}
  tick nobody: {error: not_found, exit: 4}
  validate --config ../faulty.yaml: {error: config, exit: 2}
exit codes (on a repository):
  network allow example.org --node lead: {error: refused, exit: 3}
json approval approve:
  .: {type: object}
  .command: {type: array|null}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .decided_at: {type: time}
  .decided_by: {type: string}
  .deploy: {type: null|object}
  .deploy.command: {type: array}
  .deploy.command[]: {type: string}
  .deploy.commit: {type: 'null'}
  .deploy.created_at: {type: time}
  .deploy.doubt: {type: 'null'}
  .deploy.ended_at: {type: 'null'}
  .deploy.exit_code: {type: 'null'}
  .deploy.has_copy: {type: boolean}
  .deploy.host: {type: 'null'}
  .deploy.id: {type: integer}
  .deploy.is_latest: {type: boolean}
  .deploy.is_live: {type: boolean}
  .deploy.node: {type: string}
  .deploy.params: {type: object}
  .deploy.params.slug: {optional: true, type: string}
  .deploy.reason: {type: 'null'}
  .deploy.repeats: {type: 'null'}
  .deploy.started_at: {type: 'null'}
  .deploy.status: {type: string, values: queued}
  .deploy.target: {type: string}
  .deploy.via: {type: string}
  .deploy.waiting_on: {type: null|string}
  .expires_at: {type: time}
  .handoff: {type: integer|null}
  .id: {type: integer}
  .kind: {type: string, values: deploy|proposal}
  .node: {type: string}
  .params: {type: null|object}
  .params.slug: {optional: true, type: string}
  .reason: {type: null|string}
  .standing: {type: null|string}
  .status: {type: string, values: approved}
  .summary: {type: string}
  .target: {type: null|string}
  .title: {type: string}
  .via: {type: string}
  .warning: {type: null|string}
json approval approve (on a repository):
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .created_at: {type: time}
  .decided_at: {type: time}
  .decided_by: {type: string}
  .deploy: {type: object}
  .deploy.command: {type: array}
  .deploy.command[]: {type: string}
  .deploy.commit: {type: string}
  .deploy.created_at: {type: time}
  .deploy.doubt: {type: 'null'}
  .deploy.ended_at: {type: 'null'}
  .deploy.exit_code: {type: 'null'}
  .deploy.has_copy: {type: boolean}
  .deploy.host: {type: 'null'}
  .deploy.id: {type: integer}
  .deploy.is_latest: {type: boolean}
  .deploy.is_live: {type: boolean}
  .deploy.node: {type: string}
  .deploy.params: {type: object}
  .deploy.reason: {type: 'null'}
  .deploy.repeats: {type: 'null'}
  .deploy.started_at: {type: 'null'}
  .deploy.status: {type: string, values: queued}
  .deploy.target: {type: string}
  .deploy.via: {type: string}
  .deploy.waiting_on: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy}
  .node: {type: string}
  .params: {type: object}
  .reason: {type: 'null'}
  .standing: {type: string}
  .status: {type: string, values: approved}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: string}
  .warning: {type: 'null'}
json approval export:
  .: {type: object}
  .files: {type: integer}
  .folder: {type: string}
  .id: {type: integer}
json approval fetch:
  .: {type: object}
  .base64: {type: string}
  .path: {type: string}
  .size: {type: integer}
json approval files:
  .: {type: array}
  '[]': {type: object}
  '[].change': {type: string}
  '[].compared_with': {type: 'null'}
  '[].in_commit': {type: boolean}
  '[].path': {type: string}
  '[].size': {type: integer}
json approval list:
  .: {type: array}
  '[]': {type: object}
  '[].command': {type: array|null}
  '[].command[]': {type: string}
  '[].commit': {type: 'null'}
  '[].created_at': {type: time}
  '[].decided_at': {type: null|time}
  '[].decided_by': {type: null|string}
  '[].expires_at': {type: time}
  '[].handoff': {type: integer|null}
  '[].id': {type: integer}
  '[].kind': {type: string, values: deploy|lesson|proposal}
  '[].node': {type: string}
  '[].params': {type: null|object}
  '[].params.slug': {optional: true, type: string}
  '[].reason': {type: null|string}
  '[].standing': {type: null|string}
  '[].status': {type: string, values: approved|pending|rejected|superseded}
  '[].summary': {type: string}
  '[].target': {type: null|string}
  '[].title': {type: string}
  '[].via': {type: null|string}
  '[].warning': {type: null|string}
json approval list (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].command': {type: array|null}
  '[].command[]': {type: string}
  '[].commit': {type: null|string}
  '[].created_at': {type: time}
  '[].decided_at': {type: time}
  '[].decided_by': {type: null|string}
  '[].expires_at': {type: time}
  '[].handoff': {type: 'null'}
  '[].id': {type: integer}
  '[].kind': {type: string, values: deploy|network|reply}
  '[].node': {type: string}
  '[].params': {type: null|object}
  '[].reason': {type: null|string}
  '[].standing': {type: null|string}
  '[].status': {type: string, values: approved|superseded}
  '[].summary': {type: string}
  '[].target': {type: string}
  '[].title': {type: string}
  '[].via': {type: null|string}
  '[].warning': {type: 'null'}
json approval reject:
  .: {type: object}
  .command: {type: array|null}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .decided_at: {type: time}
  .decided_by: {type: string}
  .deploy: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: integer|null}
  .id: {type: integer}
  .kind: {type: string, values: deploy|proposal}
  .node: {type: string}
  .params: {type: null|object}
  .params.slug: {type: string}
  .reason: {type: string}
  .standing: {type: 'null'}
  .status: {type: string, values: rejected}
  .summary: {type: string}
  .target: {type: null|string}
  .title: {type: string}
  .via: {type: string}
  .warning: {type: 'null'}
json approval reject (on a repository):
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .created_at: {type: time}
  .decided_at: {type: time}
  .decided_by: {type: string}
  .deploy: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy}
  .node: {type: string}
  .params: {type: object}
  .reason: {type: string}
  .standing: {type: 'null'}
  .status: {type: string, values: rejected}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: string}
  .warning: {type: 'null'}
json approval reopen (on a repository):
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .created_at: {type: time}
  .decided_at: {type: 'null'}
  .decided_by: {type: 'null'}
  .deploy: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy}
  .node: {type: string}
  .params: {type: object}
  .reason: {type: 'null'}
  .standing: {type: 'null'}
  .status: {type: string, values: pending}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: 'null'}
  .warning: {type: 'null'}
json approval show:
  .: {type: object}
  .changes: {type: array}
  .changes[]: {type: string}
  .command: {type: array|null}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .commits: {type: array}
  .compared_with: {type: integer|null}
  .created_at: {type: time}
  .decided_at: {type: null|time}
  .decided_by: {type: null|string}
  .deploy: {type: null|object}
  .deploy.command: {type: array}
  .deploy.command[]: {type: string}
  .deploy.commit: {type: 'null'}
  .deploy.created_at: {type: time}
  .deploy.doubt: {type: 'null'}
  .deploy.ended_at: {type: time}
  .deploy.exit_code: {type: integer}
  .deploy.has_copy: {type: boolean}
  .deploy.host: {type: string}
  .deploy.id: {type: integer}
  .deploy.is_latest: {type: boolean}
  .deploy.is_live: {type: boolean}
  .deploy.node: {type: string}
  .deploy.params: {type: object}
  .deploy.params.slug: {type: string}
  .deploy.reason: {type: 'null'}
  .deploy.repeats: {type: 'null'}
  .deploy.started_at: {type: time}
  .deploy.status: {type: string, values: succeeded}
  .deploy.target: {type: string}
  .deploy.via: {type: string}
  .deploy.waiting_on: {type: 'null'}
  .diff: {type: null|string}
  .doubt: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: integer|null}
  .id: {type: integer}
  .kind: {type: string, values: deploy|proposal}
  .node: {type: string}
  .params: {type: null|object}
  .params.slug: {type: string}
  .reason: {type: null|string}
  .reply: {type: 'null'}
  .standing: {type: null|string}
  .status: {type: string, values: approved|pending}
  .summary: {type: string}
  .target: {type: null|string}
  .they_wrote: {type: 'null'}
  .title: {type: string}
  .via: {type: null|string}
  .warning: {type: 'null'}
json approval show (on a repository):
  .: {type: object}
  .changes: {type: array}
  .changes[]: {type: string}
  .command: {type: array|null}
  .command[]: {type: string}
  .commit: {type: null|string}
  .commits: {type: array}
  .commits[]: {type: string}
  .compared_with: {type: integer|null}
  .created_at: {type: time}
  .decided_at: {type: 'null'}
  .decided_by: {type: 'null'}
  .deploy: {type: 'null'}
  .diff: {type: null|string}
  .doubt: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy|network}
  .node: {type: string}
  .params: {type: null|object}
  .reason: {type: 'null'}
  .reply: {type: 'null'}
  .standing: {type: 'null'}
  .status: {type: string, values: pending}
  .summary: {type: string}
  .target: {type: string}
  .they_wrote: {type: 'null'}
  .title: {type: string}
  .via: {type: 'null'}
  .warning: {type: 'null'}
json approval tweak:
  .: {type: object}
  .command: {type: 'null'}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .decided_at: {type: time}
  .decided_by: {type: string}
  .deploy: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: integer}
  .id: {type: integer}
  .kind: {type: string, values: proposal}
  .node: {type: string}
  .params: {type: 'null'}
  .reason: {type: string}
  .standing: {type: 'null'}
  .status: {type: string, values: superseded}
  .summary: {type: string}
  .target: {type: 'null'}
  .title: {type: string}
  .via: {type: string}
  .warning: {type: 'null'}
json audit:
  .: {type: object}
  .attention_without_decision: {type: object}
  .attention_without_decision.count: {type: integer}
  .attention_without_decision.ids: {type: array}
  .attention_without_decision.ids[]: {type: integer}
  .attention_without_decision.items: {type: array}
  .attention_without_decision.items[]: {type: object}
  .attention_without_decision.items[].detail: {type: string}
  .attention_without_decision.items[].id: {type: integer}
  .attention_without_decision.items[].node: {type: string}
  .blockers_without_owner: {type: object}
  .blockers_without_owner.count: {type: integer}
  .blockers_without_owner.ids: {type: array}
  .blockers_without_owner.items: {type: array}
  .claimed_more_than_once: {type: object}
  .claimed_more_than_once.count: {type: integer}
  .claimed_more_than_once.ids: {type: array}
  .claimed_more_than_once.ids[]: {type: integer}
  .claimed_more_than_once.items: {type: array}
  .claimed_more_than_once.items[]: {type: object}
  .claimed_more_than_once.items[].claims: {type: integer}
  .claimed_more_than_once.items[].detail: {type: string}
  .claimed_more_than_once.items[].id: {type: integer}
  .claimed_more_than_once.items[].node: {type: string}
  .results_without_evidence: {type: object}
  .results_without_evidence.count: {type: integer}
  .results_without_evidence.ids: {type: array}
  .results_without_evidence.ids[]: {type: integer}
  .results_without_evidence.items: {type: array}
  .results_without_evidence.items[]: {type: object}
  .results_without_evidence.items[].detail: {type: string}
  .results_without_evidence.items[].id: {type: integer}
  .results_without_evidence.items[].node: {type: string}
  .review_waits: {type: object}
  .review_waits.count: {type: integer}
  .review_waits.ids: {type: array}
  .review_waits.ids[]: {type: integer}
  .review_waits.items: {type: array}
  .review_waits.items[]: {type: object}
  .review_waits.items[].id: {type: integer}
  .review_waits.items[].is_waiting: {type: boolean}
  .review_waits.items[].seconds: {type: integer}
  .review_waits.longest_seconds: {type: integer}
  .review_waits.median_seconds: {type: number}
  .since: {type: time}
  .until: {type: time}
  .workspace_collisions: {type: object}
  .workspace_collisions.count: {type: integer}
  .workspace_collisions.ids: {type: array}
  .workspace_collisions.ids[]: {type: integer}
  .workspace_collisions.items: {type: array}
  .workspace_collisions.items[]: {type: object}
  .workspace_collisions.items[].detail: {type: string}
  .workspace_collisions.items[].id: {type: integer|null}
  .workspace_collisions.items[].node: {type: string}
  .workspace_collisions.items[].run: {type: integer}
  .wrong_state: {type: object}
  .wrong_state.count: {type: integer}
  .wrong_state.ids: {type: array}
  .wrong_state.items: {type: array}
json backup:
  .: {type: object}
  .bytes: {type: integer}
  .file: {type: string}
  .rows: {type: integer}
  .taken_at: {type: time}
json ctx delete:
  .: {type: object}
  .age: {type: integer}
  .expires_at: {type: time}
  .key: {type: string}
  .node: {type: string}
  .stale: {type: boolean}
  .updated_at: {type: time}
  .updated_by: {type: string}
  .value: {type: string}
  .version: {type: integer}
json ctx get:
  .: {type: object}
  .age: {type: integer}
  .expires_at: {type: time}
  .key: {type: string}
  .node: {type: string}
  .stale: {type: boolean}
  .updated_at: {type: time}
  .updated_by: {type: string}
  .value: {type: string}
  .version: {type: integer}
json ctx history:
  .: {type: array}
  '[]': {type: object}
  '[].key': {type: string}
  '[].node': {type: string}
  '[].updated_at': {type: time}
  '[].updated_by': {type: string}
  '[].value': {type: null|string}
  '[].version': {type: integer}
json ctx list:
  .: {type: array}
  '[]': {type: object}
  '[].age': {type: integer}
  '[].expires_at': {type: null|time}
  '[].key': {type: string}
  '[].node': {type: string}
  '[].stale': {type: boolean}
  '[].updated_at': {type: time}
  '[].updated_by': {type: string}
  '[].value': {type: string}
  '[].version': {type: integer}
json ctx set:
  .: {type: object}
  .age: {type: integer}
  .expires_at: {type: null|time}
  .key: {type: string}
  .node: {type: string}
  .stale: {type: boolean}
  .updated_at: {type: time}
  .updated_by: {type: string}
  .value: {type: string}
  .version: {type: integer}
json daemon:
  .: {type: object}
  .problems: {type: array}
json daemon (on a repository):
  .: {type: object}
  .problems: {type: array}
json deploy cancel:
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .doubt: {type: 'null'}
  .ended_at: {type: time}
  .exit_code: {type: 'null'}
  .has_copy: {type: boolean}
  .host: {type: 'null'}
  .id: {type: integer}
  .is_latest: {type: boolean}
  .is_live: {type: boolean}
  .node: {type: string}
  .params: {type: object}
  .params.slug: {type: string}
  .reason: {type: string}
  .repeats: {type: 'null'}
  .started_at: {type: 'null'}
  .status: {type: string, values: cancelled}
  .target: {type: string}
  .via: {type: string}
  .waiting_on: {type: 'null'}
json deploy list:
  .: {type: array}
  '[]': {type: object}
  '[].command': {type: array}
  '[].command[]': {type: string}
  '[].commit': {type: 'null'}
  '[].created_at': {type: time}
  '[].doubt': {type: 'null'}
  '[].ended_at': {type: time}
  '[].exit_code': {type: integer|null}
  '[].has_copy': {type: boolean}
  '[].host': {type: null|string}
  '[].id': {type: integer}
  '[].is_latest': {type: boolean}
  '[].is_live': {type: boolean}
  '[].node': {type: string}
  '[].params': {type: object}
  '[].params.slug': {optional: true, type: string}
  '[].reason': {type: null|string}
  '[].repeats': {type: integer|null}
  '[].started_at': {type: null|time}
  '[].status': {type: string, values: cancelled|succeeded}
  '[].target': {type: string}
  '[].via': {type: string}
  '[].waiting_on': {type: 'null'}
json deploy list (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].command': {type: array}
  '[].command[]': {type: string}
  '[].commit': {type: string}
  '[].created_at': {type: time}
  '[].doubt': {type: 'null'}
  '[].ended_at': {type: time}
  '[].exit_code': {type: integer}
  '[].has_copy': {type: boolean}
  '[].host': {type: string}
  '[].id': {type: integer}
  '[].is_latest': {type: boolean}
  '[].is_live': {type: boolean}
  '[].node': {type: string}
  '[].params': {type: object}
  '[].reason': {type: 'null'}
  '[].repeats': {type: 'null'}
  '[].started_at': {type: time}
  '[].status': {type: string, values: succeeded}
  '[].target': {type: string}
  '[].via': {type: string}
  '[].waiting_on': {type: 'null'}
json deploy log (on a repository):
  .: {type: object}
  .missing: {type: boolean}
  .more: {type: boolean}
  .next_offset: {type: integer}
  .offset: {type: integer}
  .text: {type: string}
json deploy preview (on a repository):
  .: {type: object}
  .changes: {type: array}
  .changes[]: {type: string}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .commits: {type: array}
  .commits[]: {type: string}
  .compared_with: {type: integer}
  .diff: {type: string}
  .doubt: {type: 'null'}
  .id: {type: integer}
  .node: {type: string}
  .over: {type: integer}
  .suspends_auto_on: {type: 'null'}
  .target: {type: string}
json deploy request:
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .decided_at: {type: 'null'}
  .decided_by: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy}
  .node: {type: string}
  .params: {type: object}
  .params.slug: {optional: true, type: string}
  .reason: {type: 'null'}
  .status: {type: string, values: pending}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: 'null'}
  .warning: {type: null|string}
json deploy request (on a repository):
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .created_at: {type: time}
  .decided_at: {type: 'null'}
  .decided_by: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: deploy}
  .node: {type: string}
  .params: {type: object}
  .reason: {type: 'null'}
  .status: {type: string, values: pending}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: 'null'}
  .warning: {type: 'null'}
json deploy resolve:
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .doubt: {type: 'null'}
  .ended_at: {type: time}
  .exit_code: {type: 'null'}
  .has_copy: {type: boolean}
  .host: {type: string}
  .id: {type: integer}
  .is_latest: {type: boolean}
  .is_live: {type: boolean}
  .node: {type: string}
  .params: {type: object}
  .reason: {type: string}
  .repeats: {type: 'null'}
  .started_at: {type: time}
  .status: {type: string, values: succeeded}
  .target: {type: string}
  .via: {type: string}
  .waiting_on: {type: 'null'}
json deploy rollback:
  .: {type: object}
  .auto_suspended_on: {type: 'null'}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .doubt: {type: 'null'}
  .ended_at: {type: 'null'}
  .exit_code: {type: 'null'}
  .has_copy: {type: boolean}
  .host: {type: 'null'}
  .id: {type: integer}
  .is_latest: {type: boolean}
  .is_live: {type: boolean}
  .node: {type: string}
  .params: {type: object}
  .params.slug: {type: string}
  .reason: {type: 'null'}
  .repeats: {type: integer}
  .started_at: {type: 'null'}
  .status: {type: string, values: queued}
  .target: {type: string}
  .via: {type: string}
  .waiting_on: {type: 'null'}
json deploy show:
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .doubt: {type: 'null'}
  .ended_at: {type: null|time}
  .exit_code: {type: integer|null}
  .has_copy: {type: boolean}
  .host: {type: null|string}
  .id: {type: integer}
  .is_latest: {type: boolean}
  .is_live: {type: boolean}
  .log: {type: null|string}
  .node: {type: string}
  .output: {type: null|string}
  .params: {type: object}
  .params.slug: {optional: true, type: string}
  .reason: {type: null|string}
  .repeats: {type: 'null'}
  .started_at: {type: null|time}
  .status: {type: string, values: queued|succeeded|unknown}
  .target: {type: string}
  .via: {type: string}
  .waiting_on: {type: null|string}
json deploy show (on a repository):
  .: {type: object}
  .command: {type: array}
  .command[]: {type: string}
  .commit: {type: string}
  .created_at: {type: time}
  .doubt: {type: 'null'}
  .ended_at: {type: time}
  .exit_code: {type: integer}
  .has_copy: {type: boolean}
  .host: {type: string}
  .id: {type: integer}
  .is_latest: {type: boolean}
  .is_live: {type: boolean}
  .log: {type: string}
  .node: {type: string}
  .output: {type: string}
  .params: {type: object}
  .reason: {type: 'null'}
  .repeats: {type: 'null'}
  .started_at: {type: time}
  .status: {type: string, values: succeeded}
  .target: {type: string}
  .via: {type: string}
  .waiting_on: {type: 'null'}
json doctor:
  .: {type: object}
  .checks: {type: array}
  .checks[]: {type: object}
  .checks[].check: {type: string}
  .checks[].fix: {type: string}
  .checks[].message: {type: string}
  .checks[].status: {type: string}
  .ok: {type: boolean}
json error:
  .: {type: object}
  .error: {type: object}
  .error.code: {type: string, values: config|not_found|refused|usage}
  .error.faults: {optional: true, type: array}
  .error.faults[]: {type: object}
  .error.faults[].file: {type: string}
  .error.faults[].hint: {type: string}
  .error.faults[].line: {type: integer}
  .error.faults[].message: {type: string}
  .error.hint: {type: string}
  .error.message: {type: string}
json error (on a repository):
  .: {type: object}
  .error: {type: object}
  .error.code: {type: string, values: refused}
  .error.hint: {type: string}
  .error.message: {type: string}
json events:
  .: {type: array}
  '[]': {type: object}
  '[].actor': {type: string}
  '[].at': {type: time}
  '[].data(alert.ended)': {type: object}
  '[].data(alert.ended).message': {type: string}
  '[].data(alert.ended).problem': {type: string}
  '[].data(alert.started)': {type: object}
  '[].data(alert.started).message': {type: string}
  '[].data(alert.started).problem': {type: string}
  '[].data(approval.approved)': {type: object}
  '[].data(approval.approved).approval': {type: integer}
  '[].data(approval.approved).text': {type: null|string}
  '[].data(approval.approved).via': {type: string}
  '[].data(approval.rejected)': {type: object}
  '[].data(approval.rejected).approval': {type: integer}
  '[].data(approval.rejected).text': {type: string}
  '[].data(approval.rejected).via': {type: string}
  '[].data(approval.requested)': {type: object}
  '[].data(approval.requested).approval': {type: integer}
  '[].data(approval.requested).kind': {type: string, values: deploy|lesson|proposal}
  '[].data(approval.requested).text': {type: string}
  '[].data(approval.superseded)': {type: object}
  '[].data(approval.superseded).approval': {type: integer}
  '[].data(approval.superseded).text': {type: string}
  '[].data(approval.superseded).via': {type: string}
  '[].data(deploy.cancelled)': {type: object}
  '[].data(deploy.cancelled).deploy': {type: integer}
  '[].data(deploy.cancelled).text': {type: string}
  '[].data(deploy.queued)': {type: object}
  '[].data(deploy.queued).deploy': {type: integer}
  '[].data(deploy.queued).text': {type: string}
  '[].data(deploy.running)': {type: object}
  '[].data(deploy.running).deploy': {type: integer}
  '[].data(deploy.running).text': {type: 'null'}
  '[].data(deploy.succeeded)': {type: object}
  '[].data(deploy.succeeded).deploy': {type: integer}
  '[].data(deploy.succeeded).text': {type: null|string}
  '[].data(deploy.unknown)': {type: object}
  '[].data(deploy.unknown).deploy': {type: integer}
  '[].data(deploy.unknown).text': {type: string}
  '[].data(git.committed)': {type: object}
  '[].data(git.committed).sha': {type: string}
  '[].data(git.committed).subject': {type: string}
  '[].data(git.committed).task': {type: integer|null}
  '[].data(handoff.accepted)': {type: object}
  '[].data(handoff.accepted).text': {type: string}
  '[].data(handoff.blocked)': {type: object}
  '[].data(handoff.blocked).text': {type: string}
  '[].data(handoff.blocked).was': {type: string}
  '[].data(handoff.cancelled)': {type: object}
  '[].data(handoff.cancelled).text': {type: string}
  '[].data(handoff.cancelled).was': {type: string}
  '[].data(handoff.comment)': {type: object}
  '[].data(handoff.comment).text': {type: string}
  '[].data(handoff.done)': {type: object}
  '[].data(handoff.done).text': {optional: true, type: string}
  '[].data(handoff.done).was': {type: string}
  '[].data(handoff.in-progress)': {type: object}
  '[].data(handoff.in-progress).was': {type: string}
  '[].data(handoff.merged)': {type: object}
  '[].data(handoff.merged).text': {type: string}
  '[].data(handoff.open)': {type: object}
  '[].data(handoff.open).text': {optional: true, type: string}
  '[].data(handoff.open).was': {type: string}
  '[].data(handoff.passed)': {type: object}
  '[].data(handoff.passed).to': {type: string}
  '[].data(handoff.progress)': {type: object}
  '[].data(handoff.progress).text': {type: string}
  '[].data(handoff.proposal)': {type: object}
  '[].data(handoff.proposal).stage': {type: string}
  '[].data(handoff.refuted)': {type: object}
  '[].data(handoff.refuted).text': {type: string}
  '[].data(handoff.result)': {type: object}
  '[].data(handoff.result).artifacts': {type: array}
  '[].data(handoff.result).artifacts[]': {type: object}
  '[].data(handoff.result).artifacts[].id': {optional: true, type: integer}
  '[].data(handoff.result).artifacts[].name': {type: string}
  '[].data(handoff.result).artifacts[].sha256': {optional: true, type: string}
  '[].data(handoff.result).artifacts[].size': {optional: true, type: integer}
  '[].data(handoff.result).artifacts[].url': {optional: true, type: string}
  '[].data(handoff.result).confidence': {optional: true, type: number}
  '[].data(handoff.review)': {type: object}
  '[].data(handoff.review).text': {type: string}
  '[].data(handoff.review).was': {type: string}
  '[].data(handoff.sent)': {type: object}
  '[].data(handoff.sent).from': {type: string}
  '[].data(handoff.sent).kind': {type: string, values: digest|notice|report|task}
  '[].data(handoff.sent).status': {type: string, values: backlog|done|open|shelved|waiting}
  '[].data(handoff.shelved)': {type: object}
  '[].data(handoff.shelved).text': {type: string}
  '[].data(handoff.shelved).was': {type: string}
  '[].data(handoff.verified)': {type: object}
  '[].data(handoff.verified).text': {type: string}
  '[].data(handoff.waiting)': {type: object}
  '[].data(handoff.waiting).text': {type: string}
  '[].data(handoff.waiting).waiting_on': {type: string}
  '[].data(handoff.waiting).was': {type: string}
  '[].data(hold.lifted)': {type: object}
  '[].data(hold.lifted).backend': {optional: true, type: null|string}
  '[].data(hold.lifted).hold': {type: string}
  '[].data(hold.lifted).until': {optional: true, type: null|time}
  '[].data(hold.set)': {type: object}
  '[].data(hold.set).backend': {type: null|string}
  '[].data(hold.set).hold': {type: string}
  '[].data(hold.set).until': {type: null|time}
  '[].data(key.deleted)': {type: object}
  '[].data(key.deleted).key': {type: string}
  '[].data(key.set)': {type: object}
  '[].data(key.set).key': {type: string}
  '[].data(key.set).version': {type: integer}
  '[].data(lesson.added)': {type: object}
  '[].data(lesson.added).lesson': {type: integer}
  '[].data(lesson.added).text': {type: string}
  '[].data(lesson.removed)': {type: object}
  '[].data(lesson.removed).lesson': {type: integer}
  '[].data(lesson.removed).text': {type: string}
  '[].data(link.created)': {type: object}
  '[].data(run.failed)': {type: object}
  '[].data(run.failed).reason': {type: string}
  '[].data(run.limited)': {type: object}
  '[].data(run.limited).reason': {type: string}
  '[].data(run.ok)': {type: object}
  '[].data(run.ok).reason': {type: 'null'}
  '[].data(run.started)': {type: object}
  '[].data(run.started).trigger': {type: string, values: manual|schedule}
  '[].data(run.stopped)': {type: object}
  '[].data(run.stopped).reason': {type: string}
  '[].data(run.strayed)': {type: object}
  '[].data(run.strayed).count': {type: integer}
  '[].data(run.strayed).paths': {type: array}
  '[].data(run.strayed).paths[]': {type: string}
  '[].data(token.created)': {type: object}
  '[].data(token.revoked)': {type: object}
  '[].handoff': {type: integer|null}
  '[].kind': {type: string, values: alert.ended|alert.started|approval.approved|approval.rejected|approval.requested|approval.superseded|deploy.cancelled|deploy.queued|deploy.running|deploy.succeeded|deploy.unknown|git.committed|handoff.accepted|handoff.blocked|handoff.cancelled|handoff.comment|handoff.done|handoff.in-progress|handoff.merged|handoff.open|handoff.passed|handoff.progress|handoff.proposal|handoff.refuted|handoff.result|handoff.review|handoff.sent|handoff.shelved|handoff.verified|handoff.waiting|hold.lifted|hold.set|key.deleted|key.set|lesson.added|lesson.removed|link.created|run.failed|run.limited|run.ok|run.started|run.stopped|run.strayed|token.created|token.revoked}
  '[].node': {type: null|string}
  '[].root': {type: integer|null}
  '[].run': {type: integer|null}
  '[].seq': {type: integer}
json events (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].actor': {type: string}
  '[].at': {type: time}
  '[].data(approval.approved)': {type: object}
  '[].data(approval.approved).approval': {type: integer}
  '[].data(approval.approved).text': {type: 'null'}
  '[].data(approval.approved).via': {type: string}
  '[].data(approval.rejected)': {type: object}
  '[].data(approval.rejected).approval': {type: integer}
  '[].data(approval.rejected).text': {type: string}
  '[].data(approval.rejected).via': {type: string}
  '[].data(approval.reopened)': {type: object}
  '[].data(approval.reopened).approval': {type: integer}
  '[].data(approval.reopened).text': {type: string}
  '[].data(approval.requested)': {type: object}
  '[].data(approval.requested).approval': {type: integer}
  '[].data(approval.requested).kind': {type: string, values: deploy|network|reply}
  '[].data(approval.requested).text': {type: string}
  '[].data(approval.superseded)': {type: object}
  '[].data(approval.superseded).approval': {type: integer}
  '[].data(approval.superseded).text': {type: string}
  '[].data(approval.superseded).via': {type: 'null'}
  '[].data(deploy.queued)': {type: object}
  '[].data(deploy.queued).deploy': {type: integer}
  '[].data(deploy.queued).text': {type: string}
  '[].data(deploy.running)': {type: object}
  '[].data(deploy.running).deploy': {type: integer}
  '[].data(deploy.running).text': {type: 'null'}
  '[].data(deploy.succeeded)': {type: object}
  '[].data(deploy.succeeded).deploy': {type: integer}
  '[].data(deploy.succeeded).text': {type: 'null'}
  '[].data(git.committed)': {type: object}
  '[].data(git.committed).sha': {type: string}
  '[].data(git.committed).subject': {type: string}
  '[].data(git.committed).task': {type: integer}
  '[].data(handoff.accepted)': {type: object}
  '[].data(handoff.cancelled)': {type: object}
  '[].data(handoff.cancelled).text': {type: string}
  '[].data(handoff.cancelled).was': {type: string}
  '[].data(handoff.done)': {type: object}
  '[].data(handoff.done).text': {optional: true, type: string}
  '[].data(handoff.done).was': {type: string}
  '[].data(handoff.in-progress)': {type: object}
  '[].data(handoff.in-progress).text': {optional: true, type: string}
  '[].data(handoff.in-progress).was': {type: string}
  '[].data(handoff.open)': {type: object}
  '[].data(handoff.open).text': {optional: true, type: string}
  '[].data(handoff.open).was': {type: string}
  '[].data(handoff.replied)': {type: object}
  '[].data(handoff.replied).approval': {type: integer}
  '[].data(handoff.replied).text': {type: string}
  '[].data(handoff.reply_written)': {type: object}
  '[].data(handoff.reply_written).approval': {type: integer}
  '[].data(handoff.reverted)': {type: object}
  '[].data(handoff.reverted).text': {type: string}
  '[].data(handoff.review)': {type: object}
  '[].data(handoff.review).text': {type: string}
  '[].data(handoff.review).was': {type: string}
  '[].data(handoff.sent)': {type: object}
  '[].data(handoff.sent).from': {type: string}
  '[].data(handoff.sent).kind': {type: string, values: notice|report|task}
  '[].data(handoff.sent).status': {type: string, values: open|waiting}
  '[].data(handoff.waiting)': {type: object}
  '[].data(handoff.waiting).text': {type: string}
  '[].data(handoff.waiting).waiting_on': {type: string}
  '[].data(handoff.waiting).was': {type: string}
  '[].data(key.set)': {type: object}
  '[].data(key.set).key': {type: string}
  '[].data(key.set).version': {type: integer}
  '[].data(network.allowed)': {type: object}
  '[].data(network.allowed).text': {type: string}
  '[].data(network.revoked)': {type: object}
  '[].data(network.revoked).text': {type: string}
  '[].data(node.home_moved)': {type: object}
  '[].data(node.home_moved).text': {type: string}
  '[].data(run.ok)': {type: object}
  '[].data(run.ok).reason': {type: 'null'}
  '[].data(run.started)': {type: object}
  '[].data(run.started).trigger': {type: string, values: manual}
  '[].handoff': {type: integer|null}
  '[].kind': {type: string, values: approval.approved|approval.rejected|approval.reopened|approval.requested|approval.superseded|deploy.queued|deploy.running|deploy.succeeded|git.committed|handoff.accepted|handoff.cancelled|handoff.done|handoff.in-progress|handoff.open|handoff.replied|handoff.reply_written|handoff.reverted|handoff.review|handoff.sent|handoff.waiting|key.set|network.allowed|network.revoked|node.home_moved|run.ok|run.started}
  '[].node': {type: string}
  '[].root': {type: integer|null}
  '[].run': {type: integer|null}
  '[].seq': {type: integer}
json handoff accept:
  .: {type: object}
  .artifacts: {type: array}
  .artifacts[]: {type: object}
  .artifacts[].id: {optional: true, type: integer}
  .artifacts[].name: {type: string}
  .artifacts[].sha256: {optional: true, type: string}
  .artifacts[].size: {optional: true, type: integer}
  .artifacts[].url: {optional: true, type: string}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .confidence: {type: number}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .data: {type: object}
  .data.pages: {type: integer}
  .due: {type: time}
  .ended_at: {type: time}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .result_version: {type: integer}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: done}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff accept (on a repository):
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: integer}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .result_version: {type: integer}
  .reviewer: {type: string}
  .root: {type: integer}
  .status: {type: string, values: done}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff block:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .owner: {type: string}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: blocked}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff cancel:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .root: {type: integer}
  .status: {type: string, values: cancelled}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff cancel (on a repository):
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .root: {type: integer}
  .status: {type: string, values: cancelled}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff claim:
  .: {type: object}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .claims: {type: array}
  .claims[]: {type: object}
  .claims[].answer: {type: null|string}
  .claims[].ended_at: {type: null|time}
  .claims[].holder: {type: string}
  .claims[].lease_until: {type: time}
  .claims[].note: {type: null|string}
  .claims[].outcome: {type: null|string, values: blocked|released|review}
  .claims[].run: {type: 'null'}
  .claims[].started_at: {type: time}
  .created_at: {type: time}
  .criteria: {optional: true, type: array}
  .criteria[]: {type: string}
  .due: {optional: true, type: time}
  .ended_at: {type: 'null'}
  .evidence: {optional: true, type: array}
  .evidence[]: {type: string}
  .exclude: {optional: true, type: array}
  .exclude[]: {type: string}
  .expect: {optional: true, type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .history: {type: array}
  .history[]: {type: object}
  .history[].actor: {type: string}
  .history[].at: {type: time}
  .history[].data(handoff.blocked): {type: object}
  .history[].data(handoff.blocked).text: {type: string}
  .history[].data(handoff.blocked).was: {type: string}
  .history[].data(handoff.cancelled): {type: object}
  .history[].data(handoff.cancelled).text: {type: string}
  .history[].data(handoff.cancelled).was: {type: string}
  .history[].data(handoff.comment): {type: object}
  .history[].data(handoff.comment).text: {type: string}
  .history[].data(handoff.in-progress): {type: object}
  .history[].data(handoff.in-progress).was: {type: string}
  .history[].data(handoff.open): {type: object}
  .history[].data(handoff.open).text: {optional: true, type: string}
  .history[].data(handoff.open).was: {type: string}
  .history[].data(handoff.progress): {type: object}
  .history[].data(handoff.progress).text: {type: string}
  .history[].data(handoff.result): {type: object}
  .history[].data(handoff.result).artifacts: {type: array}
  .history[].data(handoff.result).artifacts[]: {type: object}
  .history[].data(handoff.result).artifacts[].id: {optional: true, type: integer}
  .history[].data(handoff.result).artifacts[].name: {type: string}
  .history[].data(handoff.result).artifacts[].sha256: {optional: true, type: string}
  .history[].data(handoff.result).artifacts[].size: {optional: true, type: integer}
  .history[].data(handoff.result).artifacts[].url: {optional: true, type: string}
  .history[].data(handoff.result).confidence: {type: number}
  .history[].data(handoff.review): {type: object}
  .history[].data(handoff.review).text: {type: string}
  .history[].data(handoff.review).was: {type: string}
  .history[].data(handoff.sent): {type: object}
  .history[].data(handoff.sent).from: {type: string}
  .history[].data(handoff.sent).kind: {type: string, values: task}
  .history[].data(handoff.sent).status: {type: string, values: open|waiting}
  .history[].handoff: {type: integer}
  .history[].kind: {type: string, values: handoff.blocked|handoff.cancelled|handoff.comment|handoff.in-progress|handoff.open|handoff.progress|handoff.result|handoff.review|handoff.sent}
  .history[].node: {type: string}
  .history[].root: {type: integer}
  .history[].run: {type: 'null'}
  .history[].seq: {type: integer}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .lease_token: {type: string}
  .lease_until: {type: time}
  .outcome: {type: 'null'}
  .part_of: {type: integer|null}
  .parts: {type: array}
  .priority: {type: string}
  .reply_to: {type: integer|null}
  .result: {type: 'null'}
  .result_version: {optional: true, type: integer}
  .review_of: {optional: true, type: integer}
  .reviewer: {optional: true, type: string}
  .root: {type: integer}
  .scope: {optional: true, type: string}
  .status: {type: string, values: in-progress}
  .text: {type: string}
  .title: {optional: true, type: string}
  .to: {type: string}
  .under_review: {optional: true, type: object}
  .under_review.artifacts: {type: array}
  .under_review.artifacts[]: {type: object}
  .under_review.artifacts[].id: {optional: true, type: integer}
  .under_review.artifacts[].name: {type: string}
  .under_review.artifacts[].sha256: {optional: true, type: string}
  .under_review.artifacts[].size: {optional: true, type: integer}
  .under_review.artifacts[].url: {optional: true, type: string}
  .under_review.attachments: {type: array}
  .under_review.attachments[]: {type: object}
  .under_review.attachments[].id: {optional: true, type: integer}
  .under_review.attachments[].name: {type: string}
  .under_review.attachments[].sha256: {optional: true, type: string}
  .under_review.attachments[].size: {optional: true, type: integer}
  .under_review.attachments[].url: {optional: true, type: string}
  .under_review.attempts: {type: integer}
  .under_review.branch: {type: 'null'}
  .under_review.claims: {type: array}
  .under_review.claims[]: {type: object}
  .under_review.claims[].answer: {type: string}
  .under_review.claims[].ended_at: {type: time}
  .under_review.claims[].holder: {type: string}
  .under_review.claims[].lease_until: {type: time}
  .under_review.claims[].note: {type: 'null'}
  .under_review.claims[].outcome: {type: string, values: review}
  .under_review.claims[].run: {type: 'null'}
  .under_review.claims[].started_at: {type: time}
  .under_review.confidence: {type: number}
  .under_review.created_at: {type: time}
  .under_review.criteria: {type: array}
  .under_review.criteria[]: {type: string}
  .under_review.data: {type: object}
  .under_review.data.pages: {type: integer}
  .under_review.due: {type: time}
  .under_review.ended_at: {type: 'null'}
  .under_review.evidence: {type: array}
  .under_review.evidence[]: {type: string}
  .under_review.exclude: {type: array}
  .under_review.exclude[]: {type: string}
  .under_review.expect: {type: array}
  .under_review.expect[]: {type: string}
  .under_review.from: {type: string}
  .under_review.history: {type: array}
  .under_review.history[]: {type: object}
  .under_review.history[].actor: {type: string}
  .under_review.history[].at: {type: time}
  .under_review.history[].data(handoff.comment): {type: object}
  .under_review.history[].data(handoff.comment).text: {type: string}
  .under_review.history[].data(handoff.in-progress): {type: object}
  .under_review.history[].data(handoff.in-progress).was: {type: string}
  .under_review.history[].data(handoff.result): {type: object}
  .under_review.history[].data(handoff.result).artifacts: {type: array}
  .under_review.history[].data(handoff.result).artifacts[]: {type: object}
  .under_review.history[].data(handoff.result).artifacts[].id: {optional: true, type: integer}
  .under_review.history[].data(handoff.result).artifacts[].name: {type: string}
  .under_review.history[].data(handoff.result).artifacts[].sha256: {optional: true, type: string}
  .under_review.history[].data(handoff.result).artifacts[].size: {optional: true, type: integer}
  .under_review.history[].data(handoff.result).artifacts[].url: {optional: true, type: string}
  .under_review.history[].data(handoff.result).confidence: {type: number}
  .under_review.history[].data(handoff.review): {type: object}
  .under_review.history[].data(handoff.review).text: {type: string}
  .under_review.history[].data(handoff.review).was: {type: string}
  .under_review.history[].data(handoff.sent): {type: object}
  .under_review.history[].data(handoff.sent).from: {type: string}
  .under_review.history[].data(handoff.sent).kind: {type: string, values: task}
  .under_review.history[].data(handoff.sent).status: {type: string, values: open}
  .under_review.history[].handoff: {type: integer}
  .under_review.history[].kind: {type: string, values: handoff.comment|handoff.in-progress|handoff.result|handoff.review|handoff.sent}
  .under_review.history[].node: {type: string}
  .under_review.history[].root: {type: integer}
  .under_review.history[].run: {type: 'null'}
  .under_review.history[].seq: {type: integer}
  .under_review.id: {type: integer}
  .under_review.kind: {type: string, values: task}
  .under_review.outcome: {type: 'null'}
  .under_review.part_of: {type: 'null'}
  .under_review.parts: {type: array}
  .under_review.priority: {type: string}
  .under_review.reply_to: {type: 'null'}
  .under_review.result: {type: string}
  .under_review.result_version: {type: integer}
  .under_review.review_task: {type: integer}
  .under_review.reviewer: {type: string}
  .under_review.root: {type: integer}
  .under_review.scope: {type: string}
  .under_review.status: {type: string, values: review}
  .under_review.text: {type: string}
  .under_review.title: {type: string}
  .under_review.to: {type: string}
  .under_review.updated_at: {type: time}
  .under_review.waiting_on: {type: 'null'}
  .under_review.watchers: {type: array}
  .under_review.watchers[]: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
  .watchers: {optional: true, type: array}
  .watchers[]: {type: string}
json handoff comment:
  .: {type: object}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .digest: {type: integer}
  .due: {type: time}
  .ended_at: {type: 'null'}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: in-progress}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff diff (on a repository):
  .: {type: object}
  .commits: {type: array}
  .commits[]: {type: string}
  .diff: {type: string}
  .id: {type: integer}
  .landed: {type: boolean}
  .result_version: {type: integer}
  .status: {type: string, values: done|review}
json handoff done:
  .: {type: object}
  .artifacts: {optional: true, type: array}
  .artifacts[]: {type: object}
  .artifacts[].id: {optional: true, type: integer}
  .artifacts[].name: {type: string}
  .artifacts[].sha256: {optional: true, type: string}
  .artifacts[].size: {optional: true, type: integer}
  .artifacts[].url: {optional: true, type: string}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .confidence: {optional: true, type: number}
  .created_at: {type: time}
  .criteria: {optional: true, type: array}
  .criteria[]: {type: string}
  .data: {optional: true, type: object}
  .data.pages: {type: integer}
  .due: {optional: true, type: time}
  .ended_at: {type: null|time}
  .evidence: {optional: true, type: array}
  .evidence[]: {type: string}
  .exclude: {optional: true, type: array}
  .exclude[]: {type: string}
  .expect: {optional: true, type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: integer|null}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: null|string}
  .result_version: {optional: true, type: integer}
  .review_task: {optional: true, type: integer}
  .reviewer: {optional: true, type: string}
  .root: {type: integer}
  .scope: {optional: true, type: string}
  .status: {type: string, values: done|review|waiting}
  .text: {type: string}
  .title: {optional: true, type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: null|string}
json handoff fetch:
  .: {type: object}
  .base64: {type: string}
  .name: {type: string}
  .sha256: {type: string}
  .size: {type: integer}
json handoff list:
  .: {type: array}
  '[]': {type: object}
  '[].artifacts': {optional: true, type: array}
  '[].artifacts[]': {type: object}
  '[].artifacts[].id': {optional: true, type: integer}
  '[].artifacts[].name': {type: string}
  '[].artifacts[].sha256': {optional: true, type: string}
  '[].artifacts[].size': {optional: true, type: integer}
  '[].artifacts[].url': {optional: true, type: string}
  '[].attachments': {optional: true, type: array}
  '[].attachments[]': {type: object}
  '[].attachments[].id': {optional: true, type: integer}
  '[].attachments[].name': {type: string}
  '[].attachments[].sha256': {optional: true, type: string}
  '[].attachments[].size': {optional: true, type: integer}
  '[].attachments[].url': {optional: true, type: string}
  '[].attempts': {type: integer}
  '[].branch': {type: null|string}
  '[].broken_prerequisites': {optional: true, type: array}
  '[].broken_prerequisites[]': {type: integer}
  '[].confidence': {optional: true, type: number}
  '[].created_at': {type: time}
  '[].criteria': {optional: true, type: array}
  '[].criteria[]': {type: string}
  '[].data': {optional: true, type: object}
  '[].data.pages': {type: integer}
  '[].decision': {optional: true, type: string}
  '[].depends_on': {optional: true, type: array}
  '[].depends_on[]': {type: integer}
  '[].due': {optional: true, type: time}
  '[].ended_at': {type: null|time}
  '[].evidence': {optional: true, type: array}
  '[].evidence[]': {type: string}
  '[].exclude': {optional: true, type: array}
  '[].exclude[]': {type: string}
  '[].expect': {optional: true, type: array}
  '[].expect[]': {type: string}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: digest|notice|report|task}
  '[].merged': {optional: true, type: array}
  '[].merged[]': {type: integer}
  '[].merged_into': {optional: true, type: integer}
  '[].needs': {optional: true, type: array}
  '[].needs[]': {type: string}
  '[].outcome': {type: null|string, values: blocked|done}
  '[].owner': {optional: true, type: string}
  '[].part_of': {type: integer|null}
  '[].priority': {type: string}
  '[].proposal': {optional: true, type: object}
  '[].proposal.score': {type: number}
  '[].proposal.scores': {type: object}
  '[].proposal.scores.worth': {type: number}
  '[].proposal.stage': {type: string}
  '[].proposal.threshold': {type: number}
  '[].reply_to': {type: integer|null}
  '[].result': {type: null|string}
  '[].result_version': {optional: true, type: integer}
  '[].review_of': {optional: true, type: integer}
  '[].reviewer': {optional: true, type: string}
  '[].root': {type: integer}
  '[].scope': {optional: true, type: string}
  '[].status': {type: string, values: blocked|cancelled|done|open|review|shelved}
  '[].text': {type: string}
  '[].title': {optional: true, type: string}
  '[].to': {type: null|string}
  '[].updated_at': {type: time}
  '[].verdicts': {optional: true, type: array}
  '[].verdicts[]': {type: object}
  '[].verdicts[].artifacts': {type: array}
  '[].verdicts[].artifacts[]': {type: object}
  '[].verdicts[].artifacts[].id': {optional: true, type: integer}
  '[].verdicts[].artifacts[].name': {type: string}
  '[].verdicts[].artifacts[].sha256': {optional: true, type: string}
  '[].verdicts[].artifacts[].size': {optional: true, type: integer}
  '[].verdicts[].artifacts[].url': {optional: true, type: string}
  '[].verdicts[].at': {type: time}
  '[].verdicts[].by': {type: string}
  '[].verdicts[].evidence': {type: string}
  '[].verdicts[].verdict': {type: string}
  '[].verification': {optional: true, type: string}
  '[].waiting_on': {type: 'null'}
  '[].watched': {optional: true, type: boolean}
json handoff list (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].attachments': {optional: true, type: array}
  '[].attachments[]': {type: object}
  '[].attachments[].id': {type: integer}
  '[].attachments[].name': {type: string}
  '[].attachments[].sha256': {type: string}
  '[].attachments[].size': {type: integer}
  '[].attempts': {type: integer}
  '[].branch': {type: null|string}
  '[].created_at': {type: time}
  '[].ended_at': {type: null|time}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].issue': {optional: true, type: object}
  '[].issue.number': {type: integer}
  '[].issue.url': {type: string}
  '[].kind': {type: string, values: notice|report|task}
  '[].outcome': {type: null|string, values: done}
  '[].part_of': {type: integer|null}
  '[].priority': {type: string}
  '[].pull_request': {optional: true, type: object}
  '[].pull_request.number': {type: integer}
  '[].pull_request.url': {type: string}
  '[].reply_to': {type: integer|null}
  '[].result': {type: null|string}
  '[].result_version': {optional: true, type: integer}
  '[].reverted_by': {optional: true, type: integer}
  '[].reverted_parts': {optional: true, type: array}
  '[].reverted_parts[]': {type: integer}
  '[].reviewer': {optional: true, type: string}
  '[].root': {type: integer}
  '[].source': {optional: true, type: object}
  '[].source.key': {type: string}
  '[].source.trigger': {type: string, values: bugs|calls|logs}
  '[].status': {type: string, values: cancelled|done|open|waiting}
  '[].text': {type: string}
  '[].title': {optional: true, type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].waiting_on': {type: null|string}
json handoff merge:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .merged_into: {type: integer}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .root: {type: integer}
  .status: {type: string, values: cancelled}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff pass:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff progress:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .lease_until: {type: time}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: in-progress}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff promote:
  .: {type: object}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .depends_on: {type: array}
  .depends_on[]: {type: integer}
  .due: {type: time}
  .ended_at: {type: 'null'}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: open}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff promote (on a repository):
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff read (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].attempts': {type: integer}
  '[].branch': {type: 'null'}
  '[].created_at': {type: time}
  '[].ended_at': {type: time}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: report}
  '[].outcome': {type: null|string, values: done}
  '[].part_of': {type: 'null'}
  '[].priority': {type: string}
  '[].reply_to': {type: integer|null}
  '[].result': {type: 'null'}
  '[].root': {type: integer}
  '[].status': {type: string, values: done}
  '[].text': {type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].waiting_on': {type: 'null'}
json handoff refute:
  .: {type: object}
  .artifacts: {type: array}
  .artifacts[]: {type: object}
  .artifacts[].id: {optional: true, type: integer}
  .artifacts[].name: {type: string}
  .artifacts[].sha256: {optional: true, type: string}
  .artifacts[].size: {optional: true, type: integer}
  .artifacts[].url: {optional: true, type: string}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .confidence: {type: number}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .data: {type: object}
  .data.pages: {type: integer}
  .due: {type: time}
  .ended_at: {type: time}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .result_version: {type: integer}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: done}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .verdicts: {type: array}
  .verdicts[]: {type: object}
  .verdicts[].artifacts: {type: array}
  .verdicts[].artifacts[]: {type: object}
  .verdicts[].artifacts[].id: {optional: true, type: integer}
  .verdicts[].artifacts[].name: {type: string}
  .verdicts[].artifacts[].sha256: {optional: true, type: string}
  .verdicts[].artifacts[].size: {optional: true, type: integer}
  .verdicts[].artifacts[].url: {optional: true, type: string}
  .verdicts[].at: {type: time}
  .verdicts[].by: {type: string}
  .verdicts[].evidence: {type: string}
  .verdicts[].verdict: {type: string}
  .verification: {type: string}
  .waiting_on: {type: 'null'}
json handoff release:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff reply (on a repository):
  .: {type: object}
  .id: {type: integer}
  .next: {type: string}
  .status: {type: string, values: queued}
  .task: {type: integer}
  .to: {type: string}
json handoff retry:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff return:
  .: {type: object}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .due: {type: time}
  .ended_at: {type: 'null'}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .result_version: {type: integer}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: open}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff revert (on a repository):
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .root: {type: integer}
  .status: {type: string, values: done}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff send:
  .: {type: array|object}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .criteria: {optional: true, type: array}
  .criteria[]: {type: string}
  .depends_on: {optional: true, type: array}
  .depends_on[]: {type: integer}
  .due: {optional: true, type: time}
  .ended_at: {type: 'null'}
  .evidence: {optional: true, type: array}
  .evidence[]: {type: string}
  .exclude: {optional: true, type: array}
  .exclude[]: {type: string}
  .expect: {optional: true, type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: report|task}
  .needs: {optional: true, type: array}
  .needs[]: {type: string}
  .outcome: {type: 'null'}
  .part_of: {type: integer|null}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .reviewer: {optional: true, type: string}
  .root: {type: integer}
  .scope: {optional: true, type: string}
  .similar: {optional: true, type: array}
  .similar[]: {type: object}
  .similar[].id: {type: integer}
  .similar[].score: {type: number}
  .similar[].status: {type: string, values: done|open}
  .similar[].title: {type: string}
  .status: {type: string, values: backlog|open|waiting}
  .text: {type: string}
  .title: {optional: true, type: string}
  .to: {type: null|string}
  .updated_at: {type: time}
  .waiting_on: {type: null|string}
  '[]': {type: object}
  '[].attempts': {type: integer}
  '[].branch': {type: 'null'}
  '[].created_at': {type: time}
  '[].ended_at': {type: 'null'}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: task}
  '[].outcome': {type: 'null'}
  '[].part_of': {type: 'null'}
  '[].priority': {type: string}
  '[].reply_to': {type: 'null'}
  '[].result': {type: 'null'}
  '[].root': {type: integer}
  '[].status': {type: string, values: open}
  '[].text': {type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].waiting_on': {type: 'null'}
json handoff send (on a repository):
  .: {type: object}
  .at: {optional: true, type: time}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: report|task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open|waiting}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: null|string}
json handoff show:
  .: {type: object}
  .artifacts: {optional: true, type: array}
  .artifacts[]: {type: object}
  .artifacts[].id: {optional: true, type: integer}
  .artifacts[].name: {type: string}
  .artifacts[].sha256: {optional: true, type: string}
  .artifacts[].size: {optional: true, type: integer}
  .artifacts[].url: {optional: true, type: string}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .blocker_version: {optional: true, type: integer}
  .branch: {type: null|string}
  .broken_prerequisites: {optional: true, type: array}
  .broken_prerequisites[]: {type: integer}
  .checked: {optional: true, type: object}
  .checked.altered_tests: {type: array}
  .checked.checks: {type: array}
  .checked.commit: {type: string}
  .checked.fails_without_change: {type: 'null'}
  .checked.gate_files: {type: array}
  .checked.left_out: {type: 'null'}
  .claims: {type: array}
  .claims[]: {type: object}
  .claims[].answer: {type: string}
  .claims[].ended_at: {type: time}
  .claims[].holder: {type: string}
  .claims[].lease_until: {type: null|time}
  .claims[].note: {type: null|string}
  .claims[].outcome: {type: string, values: blocked|delegated|done|failed|interrupted|passed|released|review}
  .claims[].run: {type: integer|null}
  .claims[].started_at: {type: time}
  .commits: {optional: true, type: array}
  .commits[]: {type: string}
  .confidence: {optional: true, type: number}
  .cost: {optional: true, type: object}
  .cost.cost_is_unknown: {type: boolean}
  .cost.cost_usd: {type: number}
  .cost.estimated_usd: {type: 'null'}
  .cost.runs: {type: integer}
  .cost.tokens: {type: integer}
  .created_at: {type: time}
  .criteria: {optional: true, type: array}
  .criteria[]: {type: string}
  .data: {optional: true, type: object}
  .data.pages: {type: integer}
  .decision: {optional: true, type: string}
  .depends_on: {optional: true, type: array}
  .depends_on[]: {type: integer}
  .due: {optional: true, type: time}
  .ended_at: {type: null|time}
  .evidence: {optional: true, type: array}
  .evidence[]: {type: string}
  .exclude: {optional: true, type: array}
  .exclude[]: {type: string}
  .expect: {optional: true, type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .has_landed: {optional: true, type: boolean}
  .history: {type: array}
  .history[]: {type: object}
  .history[].actor: {type: string}
  .history[].at: {type: time}
  .history[].data(handoff.accepted): {type: object}
  .history[].data(handoff.accepted).text: {type: string}
  .history[].data(handoff.blocked): {type: object}
  .history[].data(handoff.blocked).text: {type: string}
  .history[].data(handoff.blocked).was: {type: string}
  .history[].data(handoff.cancelled): {type: object}
  .history[].data(handoff.cancelled).text: {type: string}
  .history[].data(handoff.cancelled).was: {type: string}
  .history[].data(handoff.comment): {type: object}
  .history[].data(handoff.comment).text: {type: string}
  .history[].data(handoff.done): {type: object}
  .history[].data(handoff.done).text: {optional: true, type: string}
  .history[].data(handoff.done).was: {type: string}
  .history[].data(handoff.in-progress): {type: object}
  .history[].data(handoff.in-progress).was: {type: string}
  .history[].data(handoff.merged): {type: object}
  .history[].data(handoff.merged).text: {type: string}
  .history[].data(handoff.open): {type: object}
  .history[].data(handoff.open).text: {optional: true, type: string}
  .history[].data(handoff.open).was: {type: string}
  .history[].data(handoff.passed): {type: object}
  .history[].data(handoff.passed).to: {type: string}
  .history[].data(handoff.progress): {type: object}
  .history[].data(handoff.progress).text: {type: string}
  .history[].data(handoff.proposal): {type: object}
  .history[].data(handoff.proposal).stage: {type: string}
  .history[].data(handoff.refuted): {type: object}
  .history[].data(handoff.refuted).text: {type: string}
  .history[].data(handoff.result): {type: object}
  .history[].data(handoff.result).artifacts: {type: array}
  .history[].data(handoff.result).artifacts[]: {type: object}
  .history[].data(handoff.result).artifacts[].id: {optional: true, type: integer}
  .history[].data(handoff.result).artifacts[].name: {type: string}
  .history[].data(handoff.result).artifacts[].sha256: {optional: true, type: string}
  .history[].data(handoff.result).artifacts[].size: {optional: true, type: integer}
  .history[].data(handoff.result).artifacts[].url: {optional: true, type: string}
  .history[].data(handoff.result).confidence: {optional: true, type: number}
  .history[].data(handoff.review): {type: object}
  .history[].data(handoff.review).text: {type: string}
  .history[].data(handoff.review).was: {type: string}
  .history[].data(handoff.sent): {type: object}
  .history[].data(handoff.sent).from: {type: string}
  .history[].data(handoff.sent).kind: {type: string, values: digest|notice|report|task}
  .history[].data(handoff.sent).status: {type: string, values: backlog|done|open|shelved|waiting}
  .history[].data(handoff.shelved): {type: object}
  .history[].data(handoff.shelved).text: {type: string}
  .history[].data(handoff.shelved).was: {type: string}
  .history[].data(handoff.verified): {type: object}
  .history[].data(handoff.verified).text: {type: string}
  .history[].data(handoff.waiting): {type: object}
  .history[].data(handoff.waiting).text: {type: string}
  .history[].data(handoff.waiting).waiting_on: {type: string}
  .history[].data(handoff.waiting).was: {type: string}
  .history[].handoff: {type: integer}
  .history[].kind: {type: string, values: handoff.accepted|handoff.blocked|handoff.cancelled|handoff.comment|handoff.done|handoff.in-progress|handoff.merged|handoff.open|handoff.passed|handoff.progress|handoff.proposal|handoff.refuted|handoff.result|handoff.review|handoff.sent|handoff.shelved|handoff.verified|handoff.waiting}
  .history[].node: {type: string}
  .history[].root: {type: integer}
  .history[].run: {type: integer|null}
  .history[].seq: {type: integer}
  .id: {type: integer}
  .kind: {type: string, values: digest|notice|report|task}
  .merged: {optional: true, type: array}
  .merged[]: {type: integer}
  .merged_into: {optional: true, type: integer}
  .needs: {optional: true, type: array}
  .needs[]: {type: string}
  .outcome: {type: null|string, values: blocked|done}
  .owner: {optional: true, type: string}
  .part_of: {type: integer|null}
  .parts: {type: array}
  .parts[]: {type: object}
  .parts[].artifacts: {optional: true, type: array}
  .parts[].artifacts[]: {type: object}
  .parts[].artifacts[].id: {optional: true, type: integer}
  .parts[].artifacts[].name: {type: string}
  .parts[].artifacts[].sha256: {optional: true, type: string}
  .parts[].artifacts[].size: {optional: true, type: integer}
  .parts[].artifacts[].url: {optional: true, type: string}
  .parts[].attempts: {optional: true, type: integer}
  .parts[].branch: {optional: true, type: 'null'}
  .parts[].created_at: {optional: true, type: time}
  .parts[].ended_at: {optional: true, type: time}
  .parts[].from: {optional: true, type: string}
  .parts[].id: {type: integer}
  .parts[].kind: {type: string, values: deploy|task}
  .parts[].outcome: {optional: true, type: 'null'}
  .parts[].part_of: {optional: true, type: integer}
  .parts[].priority: {optional: true, type: string}
  .parts[].reply_to: {optional: true, type: 'null'}
  .parts[].result: {type: string}
  .parts[].root: {optional: true, type: integer}
  .parts[].standing: {optional: true, type: string}
  .parts[].status: {type: string, values: done|succeeded}
  .parts[].text: {type: string}
  .parts[].to: {optional: true, type: string}
  .parts[].updated_at: {optional: true, type: time}
  .parts[].waiting_on: {optional: true, type: 'null'}
  .prerequisites: {optional: true, type: array}
  .prerequisites[]: {type: object}
  .prerequisites[].artifacts: {optional: true, type: array}
  .prerequisites[].artifacts[]: {type: object}
  .prerequisites[].artifacts[].id: {optional: true, type: integer}
  .prerequisites[].artifacts[].name: {type: string}
  .prerequisites[].artifacts[].sha256: {optional: true, type: string}
  .prerequisites[].artifacts[].size: {optional: true, type: integer}
  .prerequisites[].artifacts[].url: {optional: true, type: string}
  .prerequisites[].attachments: {optional: true, type: array}
  .prerequisites[].attachments[]: {type: object}
  .prerequisites[].attachments[].id: {optional: true, type: integer}
  .prerequisites[].attachments[].name: {type: string}
  .prerequisites[].attachments[].sha256: {optional: true, type: string}
  .prerequisites[].attachments[].size: {optional: true, type: integer}
  .prerequisites[].attachments[].url: {optional: true, type: string}
  .prerequisites[].attempts: {type: integer}
  .prerequisites[].branch: {type: 'null'}
  .prerequisites[].confidence: {optional: true, type: number}
  .prerequisites[].created_at: {type: time}
  .prerequisites[].criteria: {optional: true, type: array}
  .prerequisites[].criteria[]: {type: string}
  .prerequisites[].data: {optional: true, type: object}
  .prerequisites[].data.pages: {type: integer}
  .prerequisites[].due: {optional: true, type: time}
  .prerequisites[].ended_at: {type: time}
  .prerequisites[].evidence: {optional: true, type: array}
  .prerequisites[].evidence[]: {type: string}
  .prerequisites[].exclude: {optional: true, type: array}
  .prerequisites[].exclude[]: {type: string}
  .prerequisites[].expect: {optional: true, type: array}
  .prerequisites[].expect[]: {type: string}
  .prerequisites[].from: {type: string}
  .prerequisites[].id: {type: integer}
  .prerequisites[].kind: {type: string, values: task}
  .prerequisites[].outcome: {type: 'null'}
  .prerequisites[].part_of: {type: 'null'}
  .prerequisites[].priority: {type: string}
  .prerequisites[].proposal: {optional: true, type: object}
  .prerequisites[].proposal.score: {type: number}
  .prerequisites[].proposal.scores: {type: object}
  .prerequisites[].proposal.scores.worth: {type: number}
  .prerequisites[].proposal.stage: {type: string}
  .prerequisites[].proposal.threshold: {type: number}
  .prerequisites[].reply_to: {type: 'null'}
  .prerequisites[].result: {type: string}
  .prerequisites[].result_version: {optional: true, type: integer}
  .prerequisites[].reviewer: {optional: true, type: string}
  .prerequisites[].root: {type: integer}
  .prerequisites[].scope: {optional: true, type: string}
  .prerequisites[].status: {type: string, values: cancelled|done}
  .prerequisites[].text: {type: string}
  .prerequisites[].title: {optional: true, type: string}
  .prerequisites[].to: {type: string}
  .prerequisites[].updated_at: {type: time}
  .prerequisites[].verdicts: {optional: true, type: array}
  .prerequisites[].verdicts[]: {type: object}
  .prerequisites[].verdicts[].artifacts: {type: array}
  .prerequisites[].verdicts[].artifacts[]: {type: object}
  .prerequisites[].verdicts[].artifacts[].id: {optional: true, type: integer}
  .prerequisites[].verdicts[].artifacts[].name: {type: string}
  .prerequisites[].verdicts[].artifacts[].sha256: {optional: true, type: string}
  .prerequisites[].verdicts[].artifacts[].size: {optional: true, type: integer}
  .prerequisites[].verdicts[].artifacts[].url: {optional: true, type: string}
  .prerequisites[].verdicts[].at: {type: time}
  .prerequisites[].verdicts[].by: {type: string}
  .prerequisites[].verdicts[].evidence: {type: string}
  .prerequisites[].verdicts[].verdict: {type: string}
  .prerequisites[].verification: {optional: true, type: string}
  .prerequisites[].waiting_on: {type: 'null'}
  .priority: {type: string}
  .proposal: {optional: true, type: object}
  .proposal.score: {type: number}
  .proposal.scores: {type: object}
  .proposal.scores.worth: {type: number}
  .proposal.stage: {type: string}
  .proposal.threshold: {type: number}
  .reply_to: {type: integer|null}
  .result: {type: null|string}
  .result_version: {optional: true, type: integer}
  .review_of: {optional: true, type: integer}
  .reviewer: {optional: true, type: string}
  .root: {type: integer}
  .runs: {optional: true, type: array}
  .runs[]: {type: object}
  .runs[].answer: {type: null|string}
  .runs[].backend: {type: null|string}
  .runs[].cost_is_unknown: {type: boolean}
  .runs[].cost_usd: {type: null|number}
  .runs[].ended_at: {type: time}
  .runs[].estimated_usd: {type: 'null'}
  .runs[].excused: {type: boolean}
  .runs[].host: {type: string}
  .runs[].id: {type: integer}
  .runs[].model: {type: null|string}
  .runs[].network: {type: 'null'}
  .runs[].node: {type: string}
  .runs[].reason: {type: null|string}
  .runs[].started_at: {type: time}
  .runs[].status: {type: string, values: failed|limited|ok|stopped}
  .runs[].stopped: {type: boolean}
  .runs[].task: {type: integer}
  .runs[].tick: {type: 'null'}
  .runs[].token_detail: {type: null|object}
  .runs[].token_detail.cache_read: {type: integer}
  .runs[].token_detail.cache_write: {type: integer}
  .runs[].token_detail.input: {type: integer}
  .runs[].token_detail.output: {type: integer}
  .runs[].tokens: {type: integer|null}
  .runs[].trigger: {type: string, values: manual}
  .scope: {optional: true, type: string}
  .status: {type: string, values: blocked|cancelled|done|open|review|shelved}
  .text: {type: string}
  .title: {optional: true, type: string}
  .to: {type: null|string}
  .updated_at: {type: time}
  .verdicts: {optional: true, type: array}
  .verdicts[]: {type: object}
  .verdicts[].artifacts: {type: array}
  .verdicts[].artifacts[]: {type: object}
  .verdicts[].artifacts[].id: {optional: true, type: integer}
  .verdicts[].artifacts[].name: {type: string}
  .verdicts[].artifacts[].sha256: {optional: true, type: string}
  .verdicts[].artifacts[].size: {optional: true, type: integer}
  .verdicts[].artifacts[].url: {optional: true, type: string}
  .verdicts[].at: {type: time}
  .verdicts[].by: {type: string}
  .verdicts[].evidence: {type: string}
  .verdicts[].verdict: {type: string}
  .verification: {optional: true, type: string}
  .waiting_on: {type: 'null'}
  .watched: {optional: true, type: boolean}
  .watchers: {optional: true, type: array}
  .watchers[]: {type: string}
json handoff show (on a repository):
  .: {type: object}
  .at: {optional: true, type: time}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {type: string}
  .attachments[].size: {type: integer}
  .attempts: {type: integer}
  .branch: {type: null|string}
  .change: {optional: true, type: object}
  .change.base: {type: string}
  .change.commit: {type: string}
  .change.diff: {type: string}
  .change.failure: {type: 'null'}
  .change.gate_files: {type: array}
  .change.left_out: {type: string}
  .change.onto: {type: string}
  .change.size: {type: object}
  .change.size.added: {type: integer}
  .change.size.files: {type: integer}
  .change.size.removed: {type: integer}
  .changing_parts: {optional: true, type: array}
  .changing_parts[]: {type: object}
  .changing_parts[].attempts: {type: integer}
  .changing_parts[].branch: {type: null|string}
  .changing_parts[].created_at: {type: time}
  .changing_parts[].ended_at: {type: null|time}
  .changing_parts[].from: {type: string}
  .changing_parts[].id: {type: integer}
  .changing_parts[].kind: {type: string, values: task}
  .changing_parts[].outcome: {type: 'null'}
  .changing_parts[].part_of: {type: integer}
  .changing_parts[].priority: {type: string}
  .changing_parts[].reply_to: {type: 'null'}
  .changing_parts[].result: {type: string}
  .changing_parts[].result_version: {type: integer}
  .changing_parts[].reverted_by: {optional: true, type: integer}
  .changing_parts[].reviewer: {type: string}
  .changing_parts[].root: {type: integer}
  .changing_parts[].status: {type: string, values: done|review}
  .changing_parts[].text: {type: string}
  .changing_parts[].to: {type: string}
  .changing_parts[].updated_at: {type: time}
  .changing_parts[].waiting_on: {type: 'null'}
  .checked: {optional: true, type: object}
  .checked.altered_tests: {type: array}
  .checked.checks: {type: array}
  .checked.checks[]: {type: object}
  .checked.checks[].command: {type: string}
  .checked.checks[].passed: {type: boolean}
  .checked.commit: {type: string}
  .checked.fails_without_change: {type: 'null'}
  .checked.gate_files: {type: array}
  .checked.left_out: {type: null|string}
  .claims: {type: array}
  .claims[]: {type: object}
  .claims[].answer: {type: null|string}
  .claims[].ended_at: {type: time}
  .claims[].holder: {type: string}
  .claims[].lease_until: {type: 'null'}
  .claims[].note: {type: 'null'}
  .claims[].outcome: {type: string, values: delegated|done|review}
  .claims[].run: {type: integer|null}
  .claims[].started_at: {type: time}
  .commits: {optional: true, type: array}
  .commits[]: {type: string}
  .conversation: {optional: true, type: object}
  .conversation.can_reply: {type: boolean}
  .conversation.comments: {type: array}
  .conversation.left_out: {type: integer}
  .conversation.with: {type: string}
  .cost: {optional: true, type: object}
  .cost.cost_is_unknown: {type: boolean}
  .cost.cost_usd: {type: null|number}
  .cost.estimated_usd: {type: null|number}
  .cost.runs: {type: integer}
  .cost.tokens: {type: integer}
  .created_at: {type: time}
  .ended_at: {type: null|time}
  .findings: {optional: true, type: array}
  .findings[]: {type: string}
  .from: {type: string}
  .has_landed: {optional: true, type: boolean}
  .history: {type: array}
  .history[]: {type: object}
  .history[].actor: {type: string}
  .history[].at: {type: time}
  .history[].data(handoff.accepted): {type: object}
  .history[].data(handoff.cancelled): {type: object}
  .history[].data(handoff.cancelled).text: {type: string}
  .history[].data(handoff.cancelled).was: {type: string}
  .history[].data(handoff.done): {type: object}
  .history[].data(handoff.done).text: {optional: true, type: string}
  .history[].data(handoff.done).was: {type: string}
  .history[].data(handoff.in-progress): {type: object}
  .history[].data(handoff.in-progress).text: {optional: true, type: string}
  .history[].data(handoff.in-progress).was: {type: string}
  .history[].data(handoff.open): {type: object}
  .history[].data(handoff.open).text: {optional: true, type: string}
  .history[].data(handoff.open).was: {type: string}
  .history[].data(handoff.replied): {type: object}
  .history[].data(handoff.replied).approval: {type: integer}
  .history[].data(handoff.replied).text: {type: string}
  .history[].data(handoff.reply_written): {type: object}
  .history[].data(handoff.reply_written).approval: {type: integer}
  .history[].data(handoff.reverted): {type: object}
  .history[].data(handoff.reverted).text: {type: string}
  .history[].data(handoff.review): {type: object}
  .history[].data(handoff.review).text: {type: string}
  .history[].data(handoff.review).was: {type: string}
  .history[].data(handoff.sent): {type: object}
  .history[].data(handoff.sent).from: {type: string}
  .history[].data(handoff.sent).kind: {type: string, values: notice|report|task}
  .history[].data(handoff.sent).status: {type: string, values: open|waiting}
  .history[].data(handoff.waiting): {type: object}
  .history[].data(handoff.waiting).text: {type: string}
  .history[].data(handoff.waiting).waiting_on: {type: string}
  .history[].data(handoff.waiting).was: {type: string}
  .history[].handoff: {type: integer}
  .history[].kind: {type: string, values: handoff.accepted|handoff.cancelled|handoff.done|handoff.in-progress|handoff.open|handoff.replied|handoff.reply_written|handoff.reverted|handoff.review|handoff.sent|handoff.waiting}
  .history[].node: {type: string}
  .history[].root: {type: integer}
  .history[].run: {type: integer|null}
  .history[].seq: {type: integer}
  .id: {type: integer}
  .issue: {optional: true, type: object}
  .issue.number: {type: integer}
  .issue.url: {type: string}
  .kind: {type: string, values: notice|report|task}
  .outcome: {type: null|string, values: done}
  .part_of: {type: integer|null}
  .parts: {type: array}
  .parts[]: {type: object}
  .parts[].attempts: {type: integer}
  .parts[].branch: {type: null|string}
  .parts[].created_at: {type: time}
  .parts[].ended_at: {type: null|time}
  .parts[].from: {type: string}
  .parts[].id: {type: integer}
  .parts[].kind: {type: string, values: task}
  .parts[].outcome: {type: 'null'}
  .parts[].part_of: {type: integer}
  .parts[].priority: {type: string}
  .parts[].reply_to: {type: 'null'}
  .parts[].result: {type: string}
  .parts[].result_version: {type: integer}
  .parts[].reverted_by: {optional: true, type: integer}
  .parts[].reviewer: {type: string}
  .parts[].root: {type: integer}
  .parts[].status: {type: string, values: done|review}
  .parts[].text: {type: string}
  .parts[].to: {type: string}
  .parts[].updated_at: {type: time}
  .parts[].waiting_on: {type: 'null'}
  .priority: {type: string}
  .pull_request: {optional: true, type: object}
  .pull_request.number: {type: integer}
  .pull_request.url: {type: string}
  .replies: {optional: true, type: array}
  .replies[]: {type: object}
  .replies[].asks: {type: boolean}
  .replies[].at: {type: time}
  .replies[].body: {type: string}
  .replies[].id: {type: integer}
  .replies[].status: {type: string, values: sent}
  .replies[].task: {type: integer}
  .replies[].text: {type: string}
  .replies[].to: {type: string}
  .reply_to: {type: integer|null}
  .result: {type: null|string}
  .result_version: {optional: true, type: integer}
  .reverted_by: {optional: true, type: integer}
  .reverted_parts: {optional: true, type: array}
  .reverted_parts[]: {type: integer}
  .reviewer: {optional: true, type: string}
  .root: {type: integer}
  .runs: {optional: true, type: array}
  .runs[]: {type: object}
  .runs[].answer: {type: null|string}
  .runs[].backend: {type: null|string}
  .runs[].cost_is_unknown: {type: boolean}
  .runs[].cost_usd: {type: 'null'}
  .runs[].ended_at: {type: time}
  .runs[].estimated_usd: {type: null|number}
  .runs[].excused: {type: boolean}
  .runs[].host: {type: string}
  .runs[].id: {type: integer}
  .runs[].model: {type: null|string}
  .runs[].network: {type: null|object}
  .runs[].network.reached: {type: array}
  .runs[].network.refused: {type: array}
  .runs[].network.refused[]: {type: string}
  .runs[].node: {type: string}
  .runs[].reason: {type: 'null'}
  .runs[].started_at: {type: time}
  .runs[].status: {type: string, values: ok}
  .runs[].stopped: {type: boolean}
  .runs[].task: {type: integer}
  .runs[].tick: {type: 'null'}
  .runs[].token_detail: {type: null|object}
  .runs[].token_detail.cache_read: {type: integer}
  .runs[].token_detail.cache_write: {type: integer}
  .runs[].token_detail.input: {type: integer}
  .runs[].token_detail.output: {type: integer}
  .runs[].tokens: {type: integer|null}
  .runs[].trigger: {type: string, values: manual}
  .source: {optional: true, type: object}
  .source.key: {type: string}
  .source.trigger: {type: string, values: bugs|calls|logs}
  .status: {type: string, values: cancelled|done|open|review|waiting}
  .text: {type: string}
  .title: {optional: true, type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .wait: {optional: true, type: object}
  .wait.can_retry: {type: boolean}
  .wait.hint: {type: string}
  .wait.reason: {type: string}
  .wait.tried_at: {type: 'null'}
  .waiting_on: {type: null|string}
json handoff similar:
  .: {type: array}
  '[]': {type: object}
  '[].artifacts': {optional: true, type: array}
  '[].artifacts[]': {type: object}
  '[].artifacts[].id': {optional: true, type: integer}
  '[].artifacts[].name': {type: string}
  '[].artifacts[].sha256': {optional: true, type: string}
  '[].artifacts[].size': {optional: true, type: integer}
  '[].artifacts[].url': {optional: true, type: string}
  '[].attachments': {optional: true, type: array}
  '[].attachments[]': {type: object}
  '[].attachments[].id': {optional: true, type: integer}
  '[].attachments[].name': {type: string}
  '[].attachments[].sha256': {optional: true, type: string}
  '[].attachments[].size': {optional: true, type: integer}
  '[].attachments[].url': {optional: true, type: string}
  '[].attempts': {type: integer}
  '[].branch': {type: 'null'}
  '[].confidence': {optional: true, type: number}
  '[].created_at': {type: time}
  '[].criteria': {optional: true, type: array}
  '[].criteria[]': {type: string}
  '[].data': {optional: true, type: object}
  '[].data.pages': {type: integer}
  '[].due': {optional: true, type: time}
  '[].ended_at': {type: time}
  '[].evidence': {optional: true, type: array}
  '[].evidence[]': {type: string}
  '[].exclude': {optional: true, type: array}
  '[].exclude[]': {type: string}
  '[].expect': {optional: true, type: array}
  '[].expect[]': {type: string}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: digest|task}
  '[].outcome': {type: 'null'}
  '[].part_of': {type: 'null'}
  '[].priority': {type: string}
  '[].reply_to': {type: integer|null}
  '[].result': {type: null|string}
  '[].result_version': {optional: true, type: integer}
  '[].reviewer': {optional: true, type: string}
  '[].root': {type: integer}
  '[].scope': {optional: true, type: string}
  '[].score': {type: number}
  '[].status': {type: string, values: done}
  '[].text': {type: string}
  '[].title': {type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].verdicts': {optional: true, type: array}
  '[].verdicts[]': {type: object}
  '[].verdicts[].artifacts': {type: array}
  '[].verdicts[].artifacts[]': {type: object}
  '[].verdicts[].artifacts[].id': {optional: true, type: integer}
  '[].verdicts[].artifacts[].name': {type: string}
  '[].verdicts[].artifacts[].sha256': {optional: true, type: string}
  '[].verdicts[].artifacts[].size': {optional: true, type: integer}
  '[].verdicts[].artifacts[].url': {optional: true, type: string}
  '[].verdicts[].at': {type: time}
  '[].verdicts[].by': {type: string}
  '[].verdicts[].evidence': {type: string}
  '[].verdicts[].verdict': {type: string}
  '[].verification': {optional: true, type: string}
  '[].waiting_on': {type: 'null'}
json handoff submit:
  .: {type: object}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .proposal: {type: object}
  .proposal.score: {type: number}
  .proposal.scores: {type: object}
  .proposal.scores.worth: {type: number}
  .proposal.stage: {type: string}
  .proposal.threshold: {type: number}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .root: {type: integer}
  .status: {type: string, values: waiting}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: string}
json handoff unblock:
  .: {type: object}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: 'null'}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .root: {type: integer}
  .status: {type: string, values: open}
  .text: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json handoff unread (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].attempts': {type: integer}
  '[].branch': {type: 'null'}
  '[].created_at': {type: time}
  '[].ended_at': {type: 'null'}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: report}
  '[].outcome': {type: 'null'}
  '[].part_of': {type: 'null'}
  '[].priority': {type: string}
  '[].reply_to': {type: 'null'}
  '[].result': {type: 'null'}
  '[].root': {type: integer}
  '[].status': {type: string, values: open}
  '[].text': {type: string}
  '[].to': {type: string}
  '[].updated_at': {type: time}
  '[].waiting_on': {type: 'null'}
json handoff verify:
  .: {type: object}
  .artifacts: {type: array}
  .artifacts[]: {type: object}
  .artifacts[].id: {optional: true, type: integer}
  .artifacts[].name: {type: string}
  .artifacts[].sha256: {optional: true, type: string}
  .artifacts[].size: {optional: true, type: integer}
  .artifacts[].url: {optional: true, type: string}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .confidence: {type: number}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .data: {type: object}
  .data.pages: {type: integer}
  .due: {type: time}
  .ended_at: {type: time}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: string}
  .result_version: {type: integer}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: done}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .verdicts: {type: array}
  .verdicts[]: {type: object}
  .verdicts[].artifacts: {type: array}
  .verdicts[].artifacts[]: {type: object}
  .verdicts[].artifacts[].id: {optional: true, type: integer}
  .verdicts[].artifacts[].name: {type: string}
  .verdicts[].artifacts[].sha256: {optional: true, type: string}
  .verdicts[].artifacts[].size: {optional: true, type: integer}
  .verdicts[].artifacts[].url: {optional: true, type: string}
  .verdicts[].at: {type: time}
  .verdicts[].by: {type: string}
  .verdicts[].evidence: {type: string}
  .verdicts[].verdict: {type: string}
  .verification: {type: string}
  .waiting_on: {type: 'null'}
json handoff watch:
  .: {type: object}
  .attachments: {type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .criteria: {type: array}
  .criteria[]: {type: string}
  .due: {type: time}
  .ended_at: {type: 'null'}
  .evidence: {type: array}
  .evidence[]: {type: string}
  .exclude: {type: array}
  .exclude[]: {type: string}
  .expect: {type: array}
  .expect[]: {type: string}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .reply_to: {type: 'null'}
  .result: {type: 'null'}
  .reviewer: {type: string}
  .root: {type: integer}
  .scope: {type: string}
  .status: {type: string, values: in-progress}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
  .watchers: {type: array}
  .watchers[]: {type: string}
json inbox:
  .: {type: array}
  '[]': {type: object}
  '[].blocker_version': {optional: true, type: integer}
  '[].commands': {type: array}
  '[].commands[]': {type: string}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: approval|blocker|deploy|notice|report|review}
  '[].outcome': {optional: true, type: null|string, values: done}
  '[].reply_to': {optional: true, type: integer|null}
  '[].result_version': {optional: true, type: integer}
  '[].since': {type: time}
  '[].text': {type: string}
  '[].title': {optional: true, type: string}
  '[].trouble': {optional: true, type: string}
json inbox (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].commands': {type: array}
  '[].commands[]': {type: string}
  '[].findings': {optional: true, type: array}
  '[].findings[]': {type: string}
  '[].from': {type: string}
  '[].id': {type: integer}
  '[].kind': {type: string, values: approval|review}
  '[].result_version': {optional: true, type: integer}
  '[].since': {type: time}
  '[].text': {type: string}
json init:
  .: {type: object}
  .config: {type: string}
  .files: {type: array}
  .files[]: {type: string}
  .sandbox: {type: boolean}
  .template: {type: string}
  .warnings: {type: array}
json install:
  .: {type: object}
  .added: {type: array}
  .added[]: {type: string}
  .changed: {type: boolean}
  .content: {type: string}
  .dry_run: {type: boolean}
  .removed: {type: array}
  .target: {type: string}
  .warnings: {type: array}
  .warnings[]: {type: string}
  .where: {type: string}
json lesson add:
  .: {type: object}
  .created_at: {type: time}
  .from_stranger: {type: boolean}
  .id: {type: integer|null}
  .node: {type: string}
  .proposed_by: {type: null|string}
  .request: {type: integer|null}
  .text: {type: string}
json lesson list:
  .: {type: array}
  '[]': {type: object}
  '[].created_at': {type: time}
  '[].from_stranger': {type: boolean}
  '[].id': {type: integer|null}
  '[].node': {type: string}
  '[].proposed_by': {type: null|string}
  '[].request': {type: integer|null}
  '[].text': {type: string}
json lesson remove:
  .: {type: object}
  .created_at: {type: time}
  .from_stranger: {type: boolean}
  .id: {type: integer}
  .node: {type: string}
  .proposed_by: {type: 'null'}
  .request: {type: 'null'}
  .text: {type: string}
json login:
  .: {type: object}
  .expires_at: {type: time}
  .url: {type: string}
json logout:
  .: {type: object}
  .signed_out: {type: integer}
json logs:
  .: {type: object}
  .missing: {type: boolean}
  .more: {type: boolean}
  .next_offset: {type: integer}
  .offset: {type: integer}
  .run: {type: object}
  .run.answer: {type: string}
  .run.backend: {type: null|string}
  .run.cost_is_unknown: {type: boolean}
  .run.cost_usd: {type: null|number}
  .run.ended_at: {type: time}
  .run.estimated_usd: {type: 'null'}
  .run.excused: {type: boolean}
  .run.host: {type: string}
  .run.id: {type: integer}
  .run.model: {type: null|string}
  .run.network: {type: 'null'}
  .run.node: {type: string}
  .run.reason: {type: 'null'}
  .run.started_at: {type: time}
  .run.status: {type: string, values: ok}
  .run.stopped: {type: boolean}
  .run.task: {type: integer}
  .run.tick: {type: 'null'}
  .run.token_detail: {type: null|object}
  .run.token_detail.cache_read: {type: integer}
  .run.token_detail.cache_write: {type: integer}
  .run.token_detail.input: {type: integer}
  .run.token_detail.output: {type: integer}
  .run.tokens: {type: integer|null}
  .run.trigger: {type: string, values: manual}
  .text: {type: string}
json logs (on a repository):
  .: {type: object}
  .missing: {type: boolean}
  .more: {type: boolean}
  .next_offset: {type: integer}
  .offset: {type: integer}
  .run: {type: object}
  .run.answer: {type: string}
  .run.backend: {type: string}
  .run.cost_is_unknown: {type: boolean}
  .run.cost_usd: {type: 'null'}
  .run.ended_at: {type: time}
  .run.estimated_usd: {type: number}
  .run.excused: {type: boolean}
  .run.host: {type: string}
  .run.id: {type: integer}
  .run.model: {type: string}
  .run.network: {type: object}
  .run.network.reached: {type: array}
  .run.network.refused: {type: array}
  .run.network.refused[]: {type: string}
  .run.node: {type: string}
  .run.reason: {type: 'null'}
  .run.started_at: {type: time}
  .run.status: {type: string, values: ok}
  .run.stopped: {type: boolean}
  .run.task: {type: integer}
  .run.tick: {type: 'null'}
  .run.token_detail: {type: object}
  .run.token_detail.cache_read: {type: integer}
  .run.token_detail.cache_write: {type: integer}
  .run.token_detail.input: {type: integer}
  .run.token_detail.output: {type: integer}
  .run.tokens: {type: integer}
  .run.trigger: {type: string, values: manual}
  .text: {type: string}
json network allow (on a repository):
  .: {type: object}
  .allowed: {type: array}
  .allowed[]: {type: string}
  .listed: {type: array}
  .node: {type: string}
  .requested: {type: array}
json network list (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].allowed': {type: array}
  '[].allowed[]': {type: string}
  '[].listed': {type: array|null}
  '[].node': {type: string}
  '[].requested': {type: array}
  '[].requested[]': {type: string}
json network request (on a repository):
  .: {type: object}
  .command: {type: 'null'}
  .commit: {type: 'null'}
  .created_at: {type: time}
  .decided_at: {type: 'null'}
  .decided_by: {type: 'null'}
  .expires_at: {type: time}
  .handoff: {type: 'null'}
  .id: {type: integer}
  .kind: {type: string, values: network}
  .node: {type: string}
  .params: {type: 'null'}
  .reason: {type: 'null'}
  .status: {type: string, values: pending}
  .summary: {type: string}
  .target: {type: string}
  .title: {type: string}
  .via: {type: 'null'}
  .warning: {type: 'null'}
json network revoke (on a repository):
  .: {type: object}
  .allowed: {type: array}
  .listed: {type: array}
  .node: {type: string}
  .requested: {type: array}
json nodes:
  .: {type: array}
  '[]': {type: object}
  '[].can_send': {type: boolean}
  '[].handoff_limit': {type: integer}
  '[].kind': {type: string, values: external|model|script}
  '[].last_active': {type: null|time}
  '[].name': {type: string}
  '[].offers': {type: array}
  '[].offers[]': {type: string}
  '[].parent': {type: string}
  '[].tasks': {type: integer}
json pause:
  .: {type: object}
  .backend: {type: 'null'}
  .by: {type: string}
  .every: {type: 'null'}
  .kind: {type: string, values: pause}
  .node: {type: null|string}
  .reason: {type: string}
  .scope: {type: string}
  .since: {type: time}
  .stopped_runs: {type: array}
  .subtree: {type: boolean}
  .until: {type: null|time}
json plan:
  .: {type: object}
  .cost_a_day: {type: 'null'}
  .edges: {type: array}
  .edges[]: {type: object}
  .edges[].child: {type: string}
  .edges[].parent: {type: string}
  .edges[].report_wait: {type: null|number}
  .edges[].task_wait: {type: null|number}
  .install: {type: object}
  .install.added: {type: array}
  .install.added[]: {type: string}
  .install.changed: {type: boolean}
  .install.content: {type: string}
  .install.removed: {type: array}
  .install.target: {type: string}
  .install.warnings: {type: array}
  .install.warnings[]: {type: string}
  .install.where: {type: string}
  .name: {type: string}
  .no_history: {type: array}
  .no_history[]: {type: string}
  .nodes: {type: array}
  .nodes[]: {type: object}
  .nodes[].cost_a_day: {type: 'null'}
  .nodes[].cron: {type: null|string}
  .nodes[].host: {type: null|string}
  .nodes[].next_runs: {type: array}
  .nodes[].next_runs[]: {type: time}
  .nodes[].node: {type: string}
  .nodes[].runs_a_day: {type: integer|number}
  .nodes[].schedule: {type: null|string}
  .runs_a_day: {type: number}
  .timezone: {type: string}
  .triggers: {type: array}
json plan (on a repository):
  .: {type: object}
  .cost_a_day: {type: object}
  .cost_a_day.cost_is_unknown: {type: boolean}
  .cost_a_day.cost_usd: {type: 'null'}
  .cost_a_day.estimated_usd: {type: number}
  .edges: {type: array}
  .edges[]: {type: object}
  .edges[].child: {type: string}
  .edges[].parent: {type: string}
  .edges[].report_wait: {type: 'null'}
  .edges[].task_wait: {type: null|number}
  .install: {type: object}
  .install.added: {type: array}
  .install.added[]: {type: string}
  .install.changed: {type: boolean}
  .install.content: {type: string}
  .install.removed: {type: array}
  .install.target: {type: string}
  .install.warnings: {type: array}
  .install.warnings[]: {type: string}
  .install.where: {type: string}
  .name: {type: string}
  .no_history: {type: array}
  .nodes: {type: array}
  .nodes[]: {type: object}
  .nodes[].cost_a_day: {type: null|object}
  .nodes[].cost_a_day.cost_is_unknown: {type: boolean}
  .nodes[].cost_a_day.cost_usd: {type: 'null'}
  .nodes[].cost_a_day.estimated_usd: {type: number}
  .nodes[].cron: {type: null|string}
  .nodes[].host: {type: 'null'}
  .nodes[].next_runs: {type: array}
  .nodes[].next_runs[]: {type: time}
  .nodes[].node: {type: string}
  .nodes[].runs_a_day: {type: integer|number}
  .nodes[].schedule: {type: null|string}
  .runs_a_day: {type: number}
  .timezone: {type: string}
  .triggers: {type: array}
  .triggers[]: {type: object}
  .triggers[].error: {type: 'null'}
  .triggers[].every: {type: null|number}
  .triggers[].kind: {type: string, values: files|issues|webhook}
  .triggers[].last_event: {type: time}
  .triggers[].last_poll: {type: null|time}
  .triggers[].last_task: {type: integer}
  .triggers[].name: {type: string}
  .triggers[].node: {type: string}
  .triggers[].schedule: {type: 'null'}
  .triggers[].waiting: {type: integer}
  .triggers[].watches: {type: string}
json propose:
  .: {type: object}
  .attachments: {optional: true, type: array}
  .attachments[]: {type: object}
  .attachments[].id: {optional: true, type: integer}
  .attachments[].name: {type: string}
  .attachments[].sha256: {optional: true, type: string}
  .attachments[].size: {optional: true, type: integer}
  .attachments[].url: {optional: true, type: string}
  .attempts: {type: integer}
  .branch: {type: 'null'}
  .created_at: {type: time}
  .ended_at: {type: null|time}
  .from: {type: string}
  .id: {type: integer}
  .kind: {type: string, values: task}
  .outcome: {type: 'null'}
  .part_of: {type: 'null'}
  .priority: {type: string}
  .proposal: {type: object}
  .proposal.score: {type: number}
  .proposal.scores: {type: object}
  .proposal.scores.worth: {type: number}
  .proposal.stage: {type: string}
  .proposal.threshold: {type: number}
  .reply_to: {type: 'null'}
  .result: {type: null|string}
  .root: {type: integer}
  .similar: {optional: true, type: array}
  .similar[]: {type: object}
  .similar[].id: {type: integer}
  .similar[].score: {type: number}
  .similar[].status: {type: string, values: done|shelved}
  .similar[].title: {type: string}
  .status: {type: string, values: open|shelved}
  .text: {type: string}
  .title: {type: string}
  .to: {type: string}
  .updated_at: {type: time}
  .waiting_on: {type: 'null'}
json rehearse (on a repository):
  .: {type: object}
  .context: {type: array}
  .context[]: {type: object}
  .context[].age: {type: integer}
  .context[].expires_at: {type: 'null'}
  .context[].key: {type: string}
  .context[].node: {type: string}
  .context[].stale: {type: boolean}
  .context[].updated_at: {type: time}
  .context[].updated_by: {type: string}
  .context[].value: {type: string}
  .context[].version: {type: integer}
  .cost_is_unknown: {type: boolean}
  .cost_usd: {type: null|number}
  .diff: {type: string}
  .estimated_usd: {type: null|number}
  .handoffs: {type: array}
  .handoffs[]: {type: object}
  .handoffs[].attempts: {type: integer}
  .handoffs[].branch: {type: null|string}
  .handoffs[].created_at: {type: time}
  .handoffs[].ended_at: {type: 'null'}
  .handoffs[].from: {type: string}
  .handoffs[].id: {type: integer}
  .handoffs[].issue: {optional: true, type: object}
  .handoffs[].issue.number: {type: integer}
  .handoffs[].issue.url: {type: string}
  .handoffs[].kind: {type: string, values: task}
  .handoffs[].outcome: {type: 'null'}
  .handoffs[].part_of: {type: integer|null}
  .handoffs[].priority: {type: string}
  .handoffs[].reply_to: {type: 'null'}
  .handoffs[].result: {type: null|string}
  .handoffs[].result_version: {optional: true, type: integer}
  .handoffs[].reviewer: {optional: true, type: string}
  .handoffs[].root: {type: integer}
  .handoffs[].source: {optional: true, type: object}
  .handoffs[].source.key: {type: string}
  .handoffs[].source.trigger: {type: string, values: bugs}
  .handoffs[].status: {type: string, values: review|waiting}
  .handoffs[].text: {type: string}
  .handoffs[].to: {type: string}
  .handoffs[].updated_at: {type: time}
  .handoffs[].waiting_on: {type: null|string}
  .network: {type: object}
  .network.reached: {type: array}
  .network.refused: {type: array}
  .network.refused[]: {type: string}
  .notes: {type: array}
  .pull_requests: {type: array}
  .pull_requests[]: {type: object}
  .pull_requests[].base: {type: string}
  .pull_requests[].body: {type: string}
  .pull_requests[].files: {type: array}
  .pull_requests[].files[]: {type: string}
  .pull_requests[].node: {type: string}
  .pull_requests[].number: {type: 'null'}
  .pull_requests[].task: {type: integer}
  .pull_requests[].title: {type: string}
  .requests: {type: array}
  .requests[]: {type: object}
  .requests[].command: {type: array}
  .requests[].command[]: {type: string}
  .requests[].commit: {type: string}
  .requests[].created_at: {type: time}
  .requests[].decided_at: {type: 'null'}
  .requests[].decided_by: {type: 'null'}
  .requests[].expires_at: {type: time}
  .requests[].handoff: {type: 'null'}
  .requests[].id: {type: integer}
  .requests[].kind: {type: string, values: deploy}
  .requests[].node: {type: string}
  .requests[].params: {type: object}
  .requests[].reason: {type: 'null'}
  .requests[].status: {type: string, values: pending}
  .requests[].summary: {type: string}
  .requests[].target: {type: string}
  .requests[].title: {type: string}
  .requests[].via: {type: 'null'}
  .requests[].warning: {type: 'null'}
  .runs: {type: array}
  .runs[]: {type: object}
  .runs[].answer: {type: string}
  .runs[].backend: {type: null|string}
  .runs[].cost_is_unknown: {type: boolean}
  .runs[].cost_usd: {type: 'null'}
  .runs[].ended_at: {type: time}
  .runs[].estimated_usd: {type: null|number}
  .runs[].excused: {type: boolean}
  .runs[].host: {type: string}
  .runs[].id: {type: integer}
  .runs[].log: {type: string}
  .runs[].model: {type: null|string}
  .runs[].network: {type: object}
  .runs[].network.reached: {type: array}
  .runs[].network.refused: {type: array}
  .runs[].network.refused[]: {type: string}
  .runs[].node: {type: string}
  .runs[].reason: {type: 'null'}
  .runs[].started_at: {type: time}
  .runs[].status: {type: string, values: ok}
  .runs[].stopped: {type: boolean}
  .runs[].task: {type: integer}
  .runs[].tick: {type: 'null'}
  .runs[].token_detail: {type: null|object}
  .runs[].token_detail.cache_read: {type: integer}
  .runs[].token_detail.cache_write: {type: integer}
  .runs[].token_detail.input: {type: integer}
  .runs[].token_detail.output: {type: integer}
  .runs[].tokens: {type: integer|null}
  .runs[].trigger: {type: string, values: manual}
  .tokens: {type: integer}
json restore:
  .: {type: object}
  .paused: {type: boolean}
  .previous: {type: string}
  .rows: {type: integer}
  .taken_at: {type: time}
json results (on a repository):
  .: {type: object}
  .changed_nothing: {type: array}
  .from: {type: string}
  .results: {type: array}
  .results[]: {type: object}
  .results[].commits: {type: array}
  .results[].commits[]: {type: string}
  .results[].cost_is_unknown: {type: boolean}
  .results[].cost_usd: {type: null|number}
  .results[].deploys: {type: array}
  .results[].ended_at: {type: time}
  .results[].estimated_usd: {type: null|number}
  .results[].from_stranger: {type: boolean}
  .results[].id: {type: integer}
  .results[].node: {type: string}
  .results[].reverted_by: {type: integer|null}
  .results[].runs: {type: integer}
  .results[].seconds: {type: number}
  .results[].status: {type: string, values: cancelled|done}
  .results[].title: {type: string}
  .results[].tokens: {type: integer}
  .spending: {type: object}
  .spending.done: {type: object}
  .spending.done.cost_is_unknown: {type: boolean}
  .spending.done.cost_usd: {type: 'null'}
  .spending.done.estimated_usd: {type: number}
  .spending.done.runs: {type: integer}
  .spending.done.tokens: {type: integer}
  .spending.failed: {type: object}
  .spending.failed.cost_is_unknown: {type: boolean}
  .spending.failed.cost_usd: {type: number}
  .spending.failed.estimated_usd: {type: 'null'}
  .spending.failed.runs: {type: integer}
  .spending.failed.tokens: {type: integer}
  .spending.idle: {type: object}
  .spending.idle.cost_is_unknown: {type: boolean}
  .spending.idle.cost_usd: {type: number}
  .spending.idle.estimated_usd: {type: 'null'}
  .spending.idle.runs: {type: integer}
  .spending.idle.tokens: {type: integer}
  .spending.rehearsals: {type: object}
  .spending.rehearsals.cost_is_unknown: {type: boolean}
  .spending.rehearsals.cost_usd: {type: 'null'}
  .spending.rehearsals.estimated_usd: {type: number}
  .spending.rehearsals.runs: {type: integer}
  .spending.rehearsals.tokens: {type: integer}
  .spending.unfinished: {type: object}
  .spending.unfinished.cost_is_unknown: {type: boolean}
  .spending.unfinished.cost_usd: {type: number}
  .spending.unfinished.estimated_usd: {type: 'null'}
  .spending.unfinished.runs: {type: integer}
  .spending.unfinished.tokens: {type: integer}
  .to: {type: string}
  .total: {type: object}
  .total.cost_is_unknown: {type: boolean}
  .total.cost_usd: {type: 'null'}
  .total.estimated_usd: {type: number}
  .total.runs: {type: integer}
  .total.tokens: {type: integer}
  .untraced: {type: object}
  .untraced.cost_is_unknown: {type: boolean}
  .untraced.cost_usd: {type: number}
  .untraced.estimated_usd: {type: 'null'}
  .untraced.runs: {type: integer}
  .untraced.tokens: {type: integer}
json resume:
  .: {type: object}
  .holds: {type: array}
  .holds[]: {type: object}
  .holds[].backend: {type: null|string}
  .holds[].by: {type: string}
  .holds[].every: {type: null|number}
  .holds[].kind: {type: string, values: budget|cool-down|pause|throttle}
  .holds[].node: {type: null|string}
  .holds[].reason: {type: string}
  .holds[].scope: {type: string}
  .holds[].since: {type: null|time}
  .holds[].subtree: {type: boolean}
  .holds[].until: {type: null|time}
  .lifted: {type: array}
  .lifted[]: {type: object}
  .lifted[].backend: {type: null|string}
  .lifted[].by: {type: string}
  .lifted[].every: {type: null|number}
  .lifted[].kind: {type: string, values: budget|cool-down|pause|throttle}
  .lifted[].node: {type: null|string}
  .lifted[].reason: {type: string}
  .lifted[].scope: {type: string}
  .lifted[].since: {type: null|time}
  .lifted[].subtree: {type: boolean}
  .lifted[].until: {type: null|time}
json run:
  .: {type: object}
  .answer: {optional: true, type: null|string}
  .backend: {optional: true, type: null|string}
  .briefing: {optional: true, type: object}
  .briefing.board: {type: object}
  .briefing.board.offers: {type: object}
  .briefing.board.offers.maker: {type: array}
  .briefing.board.offers.maker[]: {type: string}
  .briefing.board.peers: {type: array}
  .briefing.board.peers[]: {type: string}
  .briefing.board.rubric: {type: null|object}
  .briefing.board.rubric.threshold: {type: number}
  .briefing.board.rubric.weights: {type: object}
  .briefing.board.rubric.weights.worth: {type: number}
  .briefing.children: {type: array}
  .briefing.children[]: {type: object}
  .briefing.children[].description: {type: 'null'}
  .briefing.children[].domain: {type: array}
  .briefing.children[].domain[]: {type: string}
  .briefing.children[].handoff_limit: {type: integer}
  .briefing.children[].hours: {type: 'null'}
  .briefing.children[].lands: {type: boolean}
  .briefing.children[].last_answer: {type: null|string}
  .briefing.children[].last_status: {type: null|string}
  .briefing.children[].last_task: {type: integer|null}
  .briefing.children[].leads: {type: array}
  .briefing.children[].name: {type: string}
  .briefing.children[].next_run: {type: null|time}
  .briefing.children[].queue: {type: array}
  .briefing.children[].queue[]: {type: object}
  .briefing.children[].queue[].id: {type: integer}
  .briefing.children[].queue[].priority: {type: string}
  .briefing.children[].queue[].status: {type: string, values: open}
  .briefing.children[].queue[].text: {type: string}
  .briefing.children[].queued: {type: integer}
  .briefing.children[].wake_priority: {type: 'null'}
  .briefing.children[].wakes: {type: boolean}
  .briefing.commits: {type: array}
  .briefing.commits[]: {type: object}
  .briefing.commits[].at: {type: time}
  .briefing.commits[].file_count: {type: integer}
  .briefing.commits[].files: {type: array}
  .briefing.commits[].files[]: {type: string}
  .briefing.commits[].node: {type: string}
  .briefing.commits[].repository: {type: string}
  .briefing.commits[].sha: {type: string}
  .briefing.commits[].subject: {type: string}
  .briefing.commits[].task: {type: integer}
  .briefing.context: {type: array}
  .briefing.context[]: {type: object}
  .briefing.context[].age: {type: integer}
  .briefing.context[].expires_at: {type: null|time}
  .briefing.context[].key: {type: string}
  .briefing.context[].node: {type: string}
  .briefing.context[].stale: {type: boolean}
  .briefing.context[].updated_at: {type: time}
  .briefing.context[].updated_by: {type: string}
  .briefing.context[].value: {type: string}
  .briefing.context[].version: {type: integer}
  .briefing.deploys: {type: object}
  .briefing.deploys.post: {optional: true, type: object}
  .briefing.deploys.post.slug: {type: string}
  .briefing.deploys.stuck: {optional: true, type: object}
  .briefing.domain: {type: array}
  .briefing.domain[]: {type: string}
  .briefing.health: {type: null|object}
  .briefing.health.healthy: {type: boolean}
  .briefing.health.holds: {type: array}
  .briefing.health.holds[]: {type: object}
  .briefing.health.holds[].backend: {type: null|string}
  .briefing.health.holds[].by: {type: string}
  .briefing.health.holds[].every: {type: 'null'}
  .briefing.health.holds[].kind: {type: string, values: budget|cool-down|pause}
  .briefing.health.holds[].node: {type: null|string}
  .briefing.health.holds[].reason: {type: string}
  .briefing.health.holds[].scope: {type: string}
  .briefing.health.holds[].since: {type: null|time}
  .briefing.health.holds[].subtree: {type: boolean}
  .briefing.health.holds[].until: {type: time}
  .briefing.health.notes: {type: array}
  .briefing.health.notes[]: {type: object}
  .briefing.health.notes[].hint: {type: string}
  .briefing.health.notes[].kind: {type: string}
  .briefing.health.notes[].message: {type: string}
  .briefing.health.notes[].node: {type: string}
  .briefing.health.problems: {type: array}
  .briefing.health.problems[]: {type: object}
  .briefing.health.problems[].hint: {type: string}
  .briefing.health.problems[].kind: {type: string}
  .briefing.health.problems[].message: {type: string}
  .briefing.health.problems[].node: {type: null|string}
  .briefing.last_run: {type: null|object}
  .briefing.last_run.answer: {type: string}
  .briefing.last_run.backend: {type: 'null'}
  .briefing.last_run.cost_is_unknown: {type: boolean}
  .briefing.last_run.cost_usd: {type: 'null'}
  .briefing.last_run.ended_at: {type: time}
  .briefing.last_run.estimated_usd: {type: 'null'}
  .briefing.last_run.excused: {type: boolean}
  .briefing.last_run.host: {type: string}
  .briefing.last_run.id: {type: integer}
  .briefing.last_run.model: {type: 'null'}
  .briefing.last_run.network: {type: 'null'}
  .briefing.last_run.node: {type: string}
  .briefing.last_run.reason: {type: 'null'}
  .briefing.last_run.started_at: {type: time}
  .briefing.last_run.status: {type: string, values: ok}
  .briefing.last_run.stopped: {type: boolean}
  .briefing.last_run.task: {type: integer}
  .briefing.last_run.tick: {type: 'null'}
  .briefing.last_run.token_detail: {type: 'null'}
  .briefing.last_run.tokens: {type: 'null'}
  .briefing.last_run.trigger: {type: string, values: manual}
  .briefing.lessons: {type: array}
  .briefing.lessons[]: {type: object}
  .briefing.lessons[].node: {type: string}
  .briefing.lessons[].text: {type: string}
  .briefing.more_reports: {type: integer}
  .briefing.node: {type: string}
  .briefing.now: {type: time}
  .briefing.parent: {type: string}
  .briefing.reports: {type: array}
  .briefing.reports[]: {type: object}
  .briefing.reports[].attempts: {type: integer}
  .briefing.reports[].branch: {type: 'null'}
  .briefing.reports[].created_at: {type: time}
  .briefing.reports[].ended_at: {type: 'null'}
  .briefing.reports[].from: {type: string}
  .briefing.reports[].id: {type: integer}
  .briefing.reports[].kind: {type: string, values: notice|report}
  .briefing.reports[].outcome: {type: null|string, values: blocked|done}
  .briefing.reports[].part_of: {type: 'null'}
  .briefing.reports[].priority: {type: string}
  .briefing.reports[].reply_to: {type: integer|null}
  .briefing.reports[].result: {type: 'null'}
  .briefing.reports[].root: {type: integer}
  .briefing.reports[].status: {type: string, values: open}
  .briefing.reports[].text: {type: string}
  .briefing.reports[].to: {type: string}
  .briefing.reports[].updated_at: {type: time}
  .briefing.reports[].waiting_on: {type: 'null'}
  .briefing.results: {optional: true, type: array}
  .briefing.results[]: {type: string}
  .briefing.task: {type: null|object}
  .briefing.task.attachments: {optional: true, type: array}
  .briefing.task.attachments[]: {type: object}
  .briefing.task.attachments[].content: {optional: true, type: string}
  .briefing.task.attachments[].id: {optional: true, type: integer}
  .briefing.task.attachments[].name: {type: string}
  .briefing.task.attachments[].sha256: {optional: true, type: string}
  .briefing.task.attachments[].size: {optional: true, type: integer}
  .briefing.task.attachments[].url: {optional: true, type: string}
  .briefing.task.attempts: {type: integer}
  .briefing.task.branch: {type: 'null'}
  .briefing.task.claims: {type: array}
  .briefing.task.claims[]: {type: object}
  .briefing.task.claims[].answer: {type: string}
  .briefing.task.claims[].ended_at: {type: time}
  .briefing.task.claims[].holder: {type: string}
  .briefing.task.claims[].lease_until: {type: time}
  .briefing.task.claims[].note: {type: 'null'}
  .briefing.task.claims[].outcome: {type: string, values: delegated}
  .briefing.task.claims[].run: {type: 'null'}
  .briefing.task.claims[].started_at: {type: time}
  .briefing.task.created_at: {type: time}
  .briefing.task.decision: {optional: true, type: string}
  .briefing.task.depends_on: {optional: true, type: array}
  .briefing.task.depends_on[]: {type: integer}
  .briefing.task.ended_at: {type: 'null'}
  .briefing.task.from: {type: string}
  .briefing.task.history: {type: array}
  .briefing.task.history[]: {type: object}
  .briefing.task.history[].actor: {type: string}
  .briefing.task.history[].at: {type: time}
  .briefing.task.history[].data(handoff.in-progress): {type: object}
  .briefing.task.history[].data(handoff.in-progress).was: {type: string}
  .briefing.task.history[].data(handoff.open): {type: object}
  .briefing.task.history[].data(handoff.open).text: {optional: true, type: string}
  .briefing.task.history[].data(handoff.open).was: {type: string}
  .briefing.task.history[].data(handoff.proposal): {type: object}
  .briefing.task.history[].data(handoff.proposal).stage: {type: string}
  .briefing.task.history[].data(handoff.sent): {type: object}
  .briefing.task.history[].data(handoff.sent).from: {type: string}
  .briefing.task.history[].data(handoff.sent).kind: {type: string, values: task}
  .briefing.task.history[].data(handoff.sent).status: {type: string, values: open|waiting}
  .briefing.task.history[].data(handoff.waiting): {type: object}
  .briefing.task.history[].data(handoff.waiting).text: {type: string}
  .briefing.task.history[].data(handoff.waiting).waiting_on: {type: string}
  .briefing.task.history[].data(handoff.waiting).was: {type: string}
  .briefing.task.history[].handoff: {type: integer}
  .briefing.task.history[].kind: {type: string, values: handoff.in-progress|handoff.open|handoff.proposal|handoff.sent|handoff.waiting}
  .briefing.task.history[].node: {type: string}
  .briefing.task.history[].root: {type: integer}
  .briefing.task.history[].run: {type: 'null'}
  .briefing.task.history[].seq: {type: integer}
  .briefing.task.id: {type: integer}
  .briefing.task.kind: {type: string, values: task}
  .briefing.task.outcome: {type: 'null'}
  .briefing.task.part_of: {type: 'null'}
  .briefing.task.parts: {type: array}
  .briefing.task.parts[]: {type: object}
  .briefing.task.parts[].artifacts: {optional: true, type: array}
  .briefing.task.parts[].artifacts[]: {type: object}
  .briefing.task.parts[].artifacts[].content: {optional: true, type: string}
  .briefing.task.parts[].artifacts[].id: {optional: true, type: integer}
  .briefing.task.parts[].artifacts[].name: {type: string}
  .briefing.task.parts[].artifacts[].sha256: {optional: true, type: string}
  .briefing.task.parts[].artifacts[].size: {optional: true, type: integer}
  .briefing.task.parts[].artifacts[].url: {optional: true, type: string}
  .briefing.task.parts[].attempts: {optional: true, type: integer}
  .briefing.task.parts[].branch: {optional: true, type: 'null'}
  .briefing.task.parts[].created_at: {optional: true, type: time}
  .briefing.task.parts[].ended_at: {optional: true, type: time}
  .briefing.task.parts[].from: {optional: true, type: string}
  .briefing.task.parts[].id: {type: integer}
  .briefing.task.parts[].kind: {type: string, values: deploy|task}
  .briefing.task.parts[].outcome: {optional: true, type: 'null'}
  .briefing.task.parts[].part_of: {optional: true, type: integer}
  .briefing.task.parts[].priority: {optional: true, type: string}
  .briefing.task.parts[].reply_to: {optional: true, type: 'null'}
  .briefing.task.parts[].result: {type: string}
  .briefing.task.parts[].root: {optional: true, type: integer}
  .briefing.task.parts[].standing: {optional: true, type: string}
  .briefing.task.parts[].status: {type: string, values: done|succeeded}
  .briefing.task.parts[].text: {type: string}
  .briefing.task.parts[].to: {optional: true, type: string}
  .briefing.task.parts[].updated_at: {optional: true, type: time}
  .briefing.task.parts[].waiting_on: {optional: true, type: 'null'}
  .briefing.task.prerequisites: {optional: true, type: array}
  .briefing.task.prerequisites[]: {type: object}
  .briefing.task.prerequisites[].attachments: {type: array}
  .briefing.task.prerequisites[].attachments[]: {type: object}
  .briefing.task.prerequisites[].attachments[].id: {optional: true, type: integer}
  .briefing.task.prerequisites[].attachments[].name: {type: string}
  .briefing.task.prerequisites[].attachments[].sha256: {optional: true, type: string}
  .briefing.task.prerequisites[].attachments[].size: {optional: true, type: integer}
  .briefing.task.prerequisites[].attachments[].url: {optional: true, type: string}
  .briefing.task.prerequisites[].attempts: {type: integer}
  .briefing.task.prerequisites[].branch: {type: 'null'}
  .briefing.task.prerequisites[].created_at: {type: time}
  .briefing.task.prerequisites[].ended_at: {type: time}
  .briefing.task.prerequisites[].from: {type: string}
  .briefing.task.prerequisites[].id: {type: integer}
  .briefing.task.prerequisites[].kind: {type: string, values: task}
  .briefing.task.prerequisites[].outcome: {type: 'null'}
  .briefing.task.prerequisites[].part_of: {type: 'null'}
  .briefing.task.prerequisites[].priority: {type: string}
  .briefing.task.prerequisites[].proposal: {type: object}
  .briefing.task.prerequisites[].proposal.score: {type: number}
  .briefing.task.prerequisites[].proposal.scores: {type: object}
  .briefing.task.prerequisites[].proposal.scores.worth: {type: number}
  .briefing.task.prerequisites[].proposal.stage: {type: string}
  .briefing.task.prerequisites[].proposal.threshold: {type: number}
  .briefing.task.prerequisites[].reply_to: {type: 'null'}
  .briefing.task.prerequisites[].result: {type: string}
  .briefing.task.prerequisites[].root: {type: integer}
  .briefing.task.prerequisites[].status: {type: string, values: done}
  .briefing.task.prerequisites[].text: {type: string}
  .briefing.task.prerequisites[].title: {type: string}
  .briefing.task.prerequisites[].to: {type: string}
  .briefing.task.prerequisites[].updated_at: {type: time}
  .briefing.task.prerequisites[].waiting_on: {type: 'null'}
  .briefing.task.priority: {type: string}
  .briefing.task.proposal: {optional: true, type: object}
  .briefing.task.proposal.score: {type: number}
  .briefing.task.proposal.scores: {type: object}
  .briefing.task.proposal.scores.worth: {type: number}
  .briefing.task.proposal.stage: {type: string}
  .briefing.task.proposal.threshold: {type: number}
  .briefing.task.reply_to: {type: integer|null}
  .briefing.task.result: {type: 'null'}
  .briefing.task.root: {type: integer}
  .briefing.task.status: {type: string, values: open}
  .briefing.task.text: {type: string}
  .briefing.task.title: {optional: true, type: string}
  .briefing.task.to: {type: string}
  .briefing.task.updated_at: {type: time}
  .briefing.task.waiting_on: {type: 'null'}
  .cost_is_unknown: {optional: true, type: boolean}
  .cost_usd: {optional: true, type: null|number}
  .ended_at: {optional: true, type: time}
  .estimated_usd: {optional: true, type: 'null'}
  .excused: {optional: true, type: boolean}
  .host: {optional: true, type: string}
  .id: {optional: true, type: integer}
  .model: {optional: true, type: null|string}
  .network: {optional: true, type: 'null'}
  .node: {optional: true, type: string}
  .prompt: {optional: true, type: string}
  .reason: {optional: true, type: null|string}
  .started_at: {optional: true, type: time}
  .status: {optional: true, type: string, values: failed|limited|ok}
  .stopped: {optional: true, type: boolean}
  .task: {optional: true, type: integer|null}
  .tick: {optional: true, type: 'null'}
  .token_detail: {optional: true, type: null|object}
  .token_detail.cache_read: {type: integer}
  .token_detail.cache_write: {type: integer}
  .token_detail.input: {type: integer}
  .token_detail.output: {type: integer}
  .tokens: {optional: true, type: integer|null}
  .trigger: {optional: true, type: string, values: manual}
json run (on a repository):
  .: {type: object}
  .answer: {type: null|string}
  .backend: {type: null|string}
  .cost_is_unknown: {type: boolean}
  .cost_usd: {type: 'null'}
  .ended_at: {type: time}
  .estimated_usd: {type: null|number}
  .excused: {type: boolean}
  .host: {type: string}
  .id: {type: integer}
  .model: {type: null|string}
  .network: {type: null|object}
  .network.reached: {type: array}
  .network.refused: {type: array}
  .network.refused[]: {type: string}
  .node: {type: string}
  .reason: {type: 'null'}
  .started_at: {type: time}
  .status: {type: string, values: ok}
  .stopped: {type: boolean}
  .task: {type: integer|null}
  .tick: {type: 'null'}
  .token_detail: {type: null|object}
  .token_detail.cache_read: {type: integer}
  .token_detail.cache_write: {type: integer}
  .token_detail.input: {type: integer}
  .token_detail.output: {type: integer}
  .tokens: {type: integer|null}
  .trigger: {type: string, values: manual}
json runs:
  .: {type: array}
  '[]': {type: object}
  '[].answer': {type: null|string}
  '[].backend': {type: null|string}
  '[].cost_is_unknown': {type: boolean}
  '[].cost_usd': {type: null|number}
  '[].ended_at': {type: time}
  '[].estimated_usd': {type: 'null'}
  '[].excused': {type: boolean}
  '[].host': {type: string}
  '[].id': {type: integer}
  '[].model': {type: null|string}
  '[].network': {type: 'null'}
  '[].node': {type: string}
  '[].reason': {type: null|string}
  '[].started_at': {type: time}
  '[].status': {type: string, values: failed|limited|ok|stopped}
  '[].stopped': {type: boolean}
  '[].task': {type: integer|null}
  '[].tick': {type: null|time}
  '[].token_detail': {type: null|object}
  '[].token_detail.cache_read': {type: integer}
  '[].token_detail.cache_write': {type: integer}
  '[].token_detail.input': {type: integer}
  '[].token_detail.output': {type: integer}
  '[].tokens': {type: integer|null}
  '[].trigger': {type: string, values: manual|schedule}
json runs (on a repository):
  .: {type: array}
  '[]': {type: object}
  '[].answer': {type: null|string}
  '[].backend': {type: null|string}
  '[].cost_is_unknown': {type: boolean}
  '[].cost_usd': {type: 'null'}
  '[].ended_at': {type: time}
  '[].estimated_usd': {type: null|number}
  '[].excused': {type: boolean}
  '[].host': {type: string}
  '[].id': {type: integer}
  '[].model': {type: null|string}
  '[].network': {type: null|object}
  '[].network.reached': {type: array}
  '[].network.refused': {type: array}
  '[].network.refused[]': {type: string}
  '[].node': {type: string}
  '[].reason': {type: 'null'}
  '[].started_at': {type: time}
  '[].status': {type: string, values: ok}
  '[].stopped': {type: boolean}
  '[].task': {type: integer|null}
  '[].tick': {type: 'null'}
  '[].token_detail': {type: null|object}
  '[].token_detail.cache_read': {type: integer}
  '[].token_detail.cache_write': {type: integer}
  '[].token_detail.input': {type: integer}
  '[].token_detail.output': {type: integer}
  '[].tokens': {type: integer|null}
  '[].trigger': {type: string, values: manual}
json serve:
  .: {type: object}
  .url: {type: string}
json serve (on a repository):
  .: {type: object}
  .url: {type: string}
json status:
  .: {type: object}
  .healthy: {type: boolean}
  .holds: {type: array}
  .holds[]: {type: object}
  .holds[].backend: {type: null|string}
  .holds[].by: {type: string}
  .holds[].every: {type: null|number}
  .holds[].kind: {type: string, values: budget|cool-down|pause|throttle}
  .holds[].node: {type: null|string}
  .holds[].reason: {type: string}
  .holds[].scope: {type: string}
  .holds[].since: {type: null|time}
  .holds[].subtree: {type: boolean}
  .holds[].until: {type: null|time}
  .inbox: {type: object}
  .inbox.approvals: {type: integer}
  .inbox.reports: {type: integer}
  .inbox.reviews: {type: integer}
  .name: {type: string}
  .nodes: {type: array}
  .nodes[]: {type: object}
  .nodes[].hours: {type: 'null'}
  .nodes[].kind: {type: string, values: external|model|script}
  .nodes[].last_run: {type: null|object}
  .nodes[].last_run.id: {type: integer}
  .nodes[].last_run.reason: {type: null|string}
  .nodes[].last_run.started_at: {type: time}
  .nodes[].last_run.status: {type: string, values: failed|limited|ok|stopped}
  .nodes[].last_run.stopped: {type: boolean}
  .nodes[].last_tick: {type: null|object}
  .nodes[].last_tick.id: {type: integer}
  .nodes[].last_tick.reason: {type: 'null'}
  .nodes[].last_tick.started_at: {type: time}
  .nodes[].last_tick.status: {type: string, values: ok}
  .nodes[].last_tick.stopped: {type: boolean}
  .nodes[].name: {type: string}
  .nodes[].next_run: {type: null|time}
  .nodes[].parent: {type: string}
  .nodes[].queue: {type: null|object}
  .nodes[].queue.backlog: {type: integer}
  .nodes[].queue.blocked: {type: integer}
  .nodes[].queue.in_progress: {type: integer}
  .nodes[].queue.limit: {type: integer}
  .nodes[].queue.open: {type: integer}
  .nodes[].queue.reports: {type: integer}
  .nodes[].queue.review: {type: integer}
  .nodes[].queue.waiting: {type: integer}
  .nodes[].running: {type: array|null}
  .nodes[].schedule: {type: null|string}
  .nodes[].state: {type: string, values: external|idle|paused|private}
  .nodes[].wake_priority: {type: 'null'}
  .nodes[].wakes: {type: boolean}
  .notes: {type: array}
  .notes[]: {type: object}
  .notes[].hint: {type: string}
  .notes[].kind: {type: string}
  .notes[].message: {type: string}
  .notes[].node: {type: null|string}
  .now: {type: time}
  .problems: {type: array}
  .problems[]: {type: object}
  .problems[].hint: {type: string}
  .problems[].kind: {type: string}
  .problems[].message: {type: string}
  .problems[].node: {type: null|string}
  .triggers: {type: array}
json status (on a repository):
  .: {type: object}
  .healthy: {type: boolean}
  .holds: {type: array}
  .inbox: {type: object}
  .inbox.approvals: {type: integer}
  .inbox.reports: {type: integer}
  .inbox.reviews: {type: integer}
  .name: {type: string}
  .nodes: {type: array}
  .nodes[]: {type: object}
  .nodes[].hours: {type: null|string}
  .nodes[].kind: {type: string, values: model|script}
  .nodes[].last_run: {type: object}
  .nodes[].last_run.id: {type: integer}
  .nodes[].last_run.reason: {type: 'null'}
  .nodes[].last_run.started_at: {type: time}
  .nodes[].last_run.status: {type: string, values: ok}
  .nodes[].last_run.stopped: {type: boolean}
  .nodes[].last_tick: {type: 'null'}
  .nodes[].name: {type: string}
  .nodes[].next_run: {type: null|time}
  .nodes[].parent: {type: string}
  .nodes[].queue: {type: object}
  .nodes[].queue.backlog: {type: integer}
  .nodes[].queue.blocked: {type: integer}
  .nodes[].queue.in_progress: {type: integer}
  .nodes[].queue.limit: {type: integer}
  .nodes[].queue.open: {type: integer}
  .nodes[].queue.reports: {type: integer}
  .nodes[].queue.review: {type: integer}
  .nodes[].queue.waiting: {type: integer}
  .nodes[].running: {type: array}
  .nodes[].schedule: {type: null|string}
  .nodes[].state: {type: string, values: idle|off-hours}
  .nodes[].wake_priority: {type: null|string}
  .nodes[].wakes: {type: boolean}
  .notes: {type: array}
  .notes[]: {type: object}
  .notes[].hint: {type: string}
  .notes[].kind: {type: string}
  .notes[].message: {type: string}
  .notes[].node: {type: null|string}
  .now: {type: time}
  .problems: {type: array}
  .triggers: {type: array}
  .triggers[]: {type: object}
  .triggers[].error: {type: 'null'}
  .triggers[].every: {type: null|number}
  .triggers[].kind: {type: string, values: files|issues|webhook}
  .triggers[].last_event: {type: time}
  .triggers[].last_poll: {type: null|time}
  .triggers[].last_task: {type: integer}
  .triggers[].name: {type: string}
  .triggers[].node: {type: string}
  .triggers[].schedule: {type: 'null'}
  .triggers[].waiting: {type: integer}
  .triggers[].watches: {type: string}
json stop:
  .: {type: object}
  .answer: {type: 'null'}
  .backend: {type: 'null'}
  .blocks: {type: integer}
  .cost_is_unknown: {type: boolean}
  .cost_usd: {type: 'null'}
  .ended_at: {type: 'null'}
  .estimated_usd: {type: 'null'}
  .excused: {type: boolean}
  .host: {type: string}
  .id: {type: integer}
  .model: {type: 'null'}
  .network: {type: 'null'}
  .node: {type: string}
  .reason: {type: 'null'}
  .started_at: {type: time}
  .status: {type: string, values: running}
  .stopped: {type: boolean}
  .task: {type: integer}
  .tick: {type: 'null'}
  .token_detail: {type: 'null'}
  .tokens: {type: 'null'}
  .trigger: {type: string, values: manual}
json throttle:
  .: {type: object}
  .backend: {type: 'null'}
  .by: {type: string}
  .every: {type: number}
  .kind: {type: string, values: throttle}
  .node: {type: string}
  .reason: {type: string}
  .scope: {type: string}
  .since: {type: time}
  .subtree: {type: boolean}
  .until: {type: time}
json tick:
  .: {type: object}
  .answer: {type: 'null'}
  .backend: {type: 'null'}
  .cost_is_unknown: {type: boolean}
  .cost_usd: {type: 'null'}
  .ended_at: {type: time}
  .estimated_usd: {type: 'null'}
  .excused: {type: boolean}
  .host: {type: string}
  .id: {type: integer}
  .model: {type: 'null'}
  .network: {type: 'null'}
  .node: {type: string}
  .reason: {type: 'null'}
  .started_at: {type: time}
  .status: {type: string, values: ok}
  .stopped: {type: boolean}
  .task: {type: 'null'}
  .tick: {type: time}
  .token_detail: {type: 'null'}
  .tokens: {type: 'null'}
  .trigger: {type: string, values: schedule}
json token create:
  .: {type: object}
  .created_at: {type: time}
  .expires_at: {type: null|time}
  .node: {type: string}
  .token: {type: string}
json token list:
  .: {type: array}
  '[]': {type: object}
  '[].created_at': {type: time}
  '[].expires_at': {type: time}
  '[].node': {type: string}
json token revoke:
  .: {type: object}
  .node: {type: string}
  .revoked: {type: integer}
json token rotate:
  .: {type: object}
  .created_at: {type: time}
  .expires_at: {type: time}
  .node: {type: string}
  .token: {type: string}
json tree:
  .: {type: array}
  '[]': {type: object}
  '[].backends': {type: array}
  '[].backends[]': {type: string}
  '[].children': {type: array}
  '[].children[]': {type: string}
  '[].concurrency': {type: integer}
  '[].deploys': {type: array}
  '[].deploys[]': {type: string}
  '[].domain': {type: array}
  '[].domain[]': {type: string}
  '[].host': {type: null|string}
  '[].hours': {type: 'null'}
  '[].kind': {type: string, values: external|model|script}
  '[].node': {type: string}
  '[].parent': {type: string}
  '[].private': {type: boolean}
  '[].sandbox': {type: boolean}
  '[].schedule': {type: null|string}
  '[].wake': {type: boolean}
  '[].wake_priority': {type: 'null'}
json trigger show (on a repository):
  .: {type: object}
  .error: {type: 'null'}
  .every: {type: number}
  .hint: {type: 'null'}
  .kind: {type: string, values: issues}
  .last_event: {type: time}
  .last_poll: {type: time}
  .last_task: {type: integer}
  .name: {type: string}
  .node: {type: string}
  .refused: {type: array}
  .schedule: {type: 'null'}
  .tasks: {type: array}
  .tasks[]: {type: object}
  .tasks[].attempts: {type: integer}
  .tasks[].branch: {type: string}
  .tasks[].created_at: {type: time}
  .tasks[].ended_at: {type: 'null'}
  .tasks[].from: {type: string}
  .tasks[].id: {type: integer}
  .tasks[].issue: {type: object}
  .tasks[].issue.number: {type: integer}
  .tasks[].issue.url: {type: string}
  .tasks[].kind: {type: string, values: task}
  .tasks[].outcome: {type: 'null'}
  .tasks[].part_of: {type: 'null'}
  .tasks[].priority: {type: string}
  .tasks[].pull_request: {type: object}
  .tasks[].pull_request.number: {type: integer}
  .tasks[].pull_request.url: {type: string}
  .tasks[].reply_to: {type: 'null'}
  .tasks[].result: {type: string}
  .tasks[].root: {type: integer}
  .tasks[].source: {type: object}
  .tasks[].source.key: {type: string}
  .tasks[].source.trigger: {type: string, values: bugs}
  .tasks[].status: {type: string, values: waiting}
  .tasks[].text: {type: string}
  .tasks[].to: {type: string}
  .tasks[].updated_at: {type: time}
  .tasks[].waiting_on: {type: string}
  .waiting: {type: integer}
  .watches: {type: string}
json uninstall:
  .: {type: object}
  .added: {type: array}
  .changed: {type: boolean}
  .content: {type: string}
  .dry_run: {type: boolean}
  .removed: {type: array}
  .removed[]: {type: string}
  .target: {type: string}
  .warnings: {type: array}
  .where: {type: string}
json usage:
  .: {type: object}
  .budgets: {type: array}
  .budgets[]: {type: object}
  .budgets[].cap: {type: integer}
  .budgets[].inherited: {type: boolean}
  .budgets[].left: {type: number}
  .budgets[].measure: {type: string}
  .budgets[].node: {type: string}
  .budgets[].used: {type: number}
  .by_backend: {type: array}
  .by_backend[]: {type: object}
  .by_backend[].backend: {type: string}
  .by_backend[].cost_usd: {type: number}
  .by_backend[].estimated: {type: integer}
  .by_backend[].estimated_usd: {type: 'null'}
  .by_backend[].runs: {type: integer}
  .by_backend[].tokens: {type: integer}
  .by_backend[].unpriced: {type: integer}
  .by_day: {type: array}
  .by_day[]: {type: object}
  .by_day[].cost_usd: {type: number}
  .by_day[].day: {type: string}
  .by_day[].estimated: {type: integer}
  .by_day[].estimated_usd: {type: 'null'}
  .by_day[].failed: {type: integer}
  .by_day[].runs: {type: integer}
  .by_day[].saved: {type: integer}
  .by_day[].skipped: {type: integer}
  .by_day[].tokens: {type: integer}
  .by_day[].unpriced: {type: integer}
  .by_node: {type: array}
  .by_node[]: {type: object}
  .by_node[].cost_usd: {type: number}
  .by_node[].estimated: {type: integer}
  .by_node[].estimated_usd: {type: 'null'}
  .by_node[].failed: {type: integer}
  .by_node[].node: {type: string}
  .by_node[].runs: {type: integer}
  .by_node[].saved: {type: integer}
  .by_node[].skipped: {type: integer}
  .by_node[].tokens: {type: integer}
  .by_node[].unpriced: {type: integer}
  .from: {type: string}
  .to: {type: string}
  .total: {type: object}
  .total.cost_usd: {type: number}
  .total.estimated: {type: integer}
  .total.estimated_usd: {type: 'null'}
  .total.failed: {type: integer}
  .total.runs: {type: integer}
  .total.saved: {type: integer}
  .total.skipped: {type: integer}
  .total.tokens: {type: integer}
  .total.unpriced: {type: integer}
json usage (on a repository):
  .: {type: object}
  .budgets: {type: array}
  .budgets[]: {type: object}
  .budgets[].cap: {type: integer}
  .budgets[].inherited: {type: boolean}
  .budgets[].left: {type: number}
  .budgets[].measure: {type: string}
  .budgets[].node: {type: string}
  .budgets[].used: {type: number}
  .by_backend: {type: array}
  .by_backend[]: {type: object}
  .by_backend[].backend: {type: string}
  .by_backend[].cost_usd: {type: 'null'}
  .by_backend[].estimated: {type: integer}
  .by_backend[].estimated_usd: {type: number}
  .by_backend[].runs: {type: integer}
  .by_backend[].tokens: {type: integer}
  .by_backend[].unpriced: {type: integer}
  .by_day: {type: array}
  .by_day[]: {type: object}
  .by_day[].cost_usd: {type: null|number}
  .by_day[].day: {type: string}
  .by_day[].estimated: {type: integer}
  .by_day[].estimated_usd: {type: null|number}
  .by_day[].failed: {type: integer}
  .by_day[].runs: {type: integer}
  .by_day[].saved: {type: integer}
  .by_day[].skipped: {type: integer}
  .by_day[].tokens: {type: integer}
  .by_day[].unpriced: {type: integer}
  .by_node: {type: array}
  .by_node[]: {type: object}
  .by_node[].cost_usd: {type: null|number}
  .by_node[].estimated: {type: integer}
  .by_node[].estimated_usd: {type: null|number}
  .by_node[].failed: {type: integer}
  .by_node[].node: {type: string}
  .by_node[].runs: {type: integer}
  .by_node[].saved: {type: integer}
  .by_node[].skipped: {type: integer}
  .by_node[].tokens: {type: integer}
  .by_node[].unpriced: {type: integer}
  .from: {type: string}
  .to: {type: string}
  .total: {type: object}
  .total.cost_usd: {type: 'null'}
  .total.estimated: {type: integer}
  .total.estimated_usd: {type: number}
  .total.failed: {type: integer}
  .total.runs: {type: integer}
  .total.saved: {type: integer}
  .total.skipped: {type: integer}
  .total.tokens: {type: integer}
  .total.unpriced: {type: integer}
json validate:
  .: {type: object}
  .closed_by_default: {type: array}
  .config: {type: string}
  .name: {type: string}
  .nodes: {type: integer}
  .valid: {type: boolean}
  .warnings: {type: array}
  .warnings[]: {type: object}
  .warnings[].file: {type: string}
  .warnings[].hint: {type: string}
  .warnings[].line: {type: integer}
  .warnings[].message: {type: string}
json whoami:
  .: {type: object}
  .children: {type: array}
  .children[]: {type: string}
  .name: {type: string}
  .parent: {type: null|string}
  .swarm: {type: string}
metrics:
  swarm_handoffs: {kind: gauge}
  swarm_healthy: {kind: gauge}
  swarm_holds: {kind: gauge}
  swarm_http_request_seconds: {kind: histogram}
  swarm_http_request_seconds_created: {kind: gauge}
  swarm_http_requests_created: {kind: gauge}
  swarm_http_requests_total: {kind: counter}
  swarm_http_waiting: {kind: gauge}
  swarm_last_run_timestamp_seconds: {kind: gauge}
  swarm_live_runs: {kind: gauge}
  swarm_problems: {kind: gauge}
  swarm_today_cost_usd: {kind: gauge}
  swarm_today_estimated_usd: {kind: gauge}
  swarm_today_failed_runs: {kind: gauge}
  swarm_today_runs: {kind: gauge}
  swarm_today_skips: {kind: gauge}
  swarm_today_tokens: {kind: gauge}
route GET /api/v1/approval/fetch:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
  query in_commit: {default: 'False', type: boolean}
  query path: {required: true, type: string}
route GET /api/v1/approval/files:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query against: {minimum: 0, type: integer}
  query id: {minimum: 0, required: true, type: integer}
route GET /api/v1/approval/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query after: {minimum: 0, type: integer}
  query before: {minimum: 0, type: integer}
  query limit: {default: '50', minimum: 0, type: integer}
  query node: {type: string}
  query status: {choices: approved|expired|pending|rejected|superseded, type: string}
route GET /api/v1/approval/show:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
route GET /api/v1/audit:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query limit: {default: '100', minimum: 0, type: integer}
  query since: {default: 7d, type: string}
  query until: {type: string}
route GET /api/v1/ctx/get:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query key: {required: true, type: string}
  query node: {type: string}
route GET /api/v1/ctx/history:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query key: {required: true, type: string}
  query node: {type: string}
route GET /api/v1/ctx/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query node: {type: string}
route GET /api/v1/deploy/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query after: {minimum: 0, type: integer}
  query limit: {default: '50', minimum: 0, type: integer}
  query node: {type: string}
  query status: {choices: cancelled|failed|queued|running|succeeded|unknown, type: string}
  query target: {type: string}
route GET /api/v1/deploy/log:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
  query offset: {default: '0', minimum: 0, type: integer}
  query tail: {default: 'False', type: boolean}
route GET /api/v1/deploy/preview:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
route GET /api/v1/deploy/show:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
route GET /api/v1/events:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query after: {minimum: 0, type: integer}
  query limit: {default: '50', minimum: 0, type: integer}
  query root: {minimum: 0, type: integer}
  query since: {type: string}
  query wait: {maximum: 300, minimum: 0, type: integer}
route GET /api/v1/events/stream:
  (an unknown parameter): {status: 400}
  header Last-Event-ID: {type: string}
  query after: {minimum: 0, type: integer}
  query root: {minimum: 0, type: integer}
  query since: {type: string}
route GET /api/v1/handoff/diff:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
route GET /api/v1/handoff/fetch:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
  query name: {type: string}
route GET /api/v1/handoff/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query after: {minimum: 0, type: integer}
  query before: {minimum: 0, type: integer}
  query kind: {choices: digest|notice|report|task, type: string}
  query limit: {default: '50', minimum: 0, type: integer}
  query node: {type: string}
  query pool: {default: 'False', type: boolean}
  query queue: {default: 'False', type: boolean}
  query search: {type: string}
  query since: {type: string}
  query status: {choices: backlog|blocked|cancelled|done|failed|in-progress|open|review|shelved|unfinished|waiting, type: string}
  query wait: {maximum: 300, minimum: 0, type: integer}
route GET /api/v1/handoff/show:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query id: {minimum: 0, required: true, type: integer}
  query peek: {default: 'False', type: boolean}
route GET /api/v1/handoff/similar:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query limit: {default: '10', minimum: 0, type: integer}
  query text: {required: true, type: string}
route GET /api/v1/inbox:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query limit: {default: '200', minimum: 0, type: integer}
  query peek: {default: 'False', type: boolean}
  query skip: {default: '0', minimum: 0, type: integer}
route GET /api/v1/lesson/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query node: {type: string}
route GET /api/v1/logs:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query briefing: {default: 'False', type: boolean}
  query node: {type: string}
  query offset: {default: '0', minimum: 0, type: integer}
  query raw: {default: 'False', type: boolean}
  query run: {minimum: 0, type: integer}
  query tail: {default: 'False', type: boolean}
route GET /api/v1/network/list:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query node: {type: string}
route GET /api/v1/nodes:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query active_within: {type: string}
  query offers: {type: array}
  query offers[]: {type: string}
route GET /api/v1/results:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query days: {default: '7', minimum: 0, type: integer}
  query node: {type: string}
route GET /api/v1/runs:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query after: {minimum: 0, type: integer}
  query before: {minimum: 0, type: integer}
  query limit: {default: '50', minimum: 0, type: integer}
  query node: {type: string}
  query since: {type: string}
  query status: {choices: failed|limited|lost|ok|queued|running|skipped|stopped|timeout, type: string}
route GET /api/v1/status:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
route GET /api/v1/trigger/show:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query before: {minimum: 0, type: integer}
  query limit: {default: '50', minimum: 0, type: integer}
  query name: {required: true, type: string}
  query node: {required: true, type: string}
route GET /api/v1/usage:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
  query days: {default: '7', minimum: 0, type: integer}
  query node: {type: string}
route GET /api/v1/whoami:
  (an unknown parameter): {status: 400}
  header Swarm-As-Node: {type: string}
route GET /healthz:
  (an unknown parameter): {status: 200}
route GET /metrics:
  (an unknown parameter): {status: 200}
route POST /api/v1/approval/approve:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/approval/reject:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/approval/reopen:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
route POST /api/v1/approval/tweak:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {required: true, type: string}
route POST /api/v1/ctx/delete:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  if_version: {minimum: 0, type: integer}
  key: {required: true, type: string}
  node: {type: string}
route POST /api/v1/ctx/set:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  if_version: {minimum: 0, type: integer}
  keep_ttl: {default: 'False', type: boolean}
  key: {required: true, type: string}
  node: {type: string}
  ttl: {type: string}
  value: {required: true, type: string}
route POST /api/v1/deploy/cancel:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
route POST /api/v1/deploy/request:
  (an unknown parameter): {status: 400}
  detach: {default: 'False', type: boolean}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  param: {type: array}
  param[]: {type: string}
  part_of: {minimum: 0, type: integer}
  relay: {default: 'False', type: boolean}
  summary: {required: true, type: string}
  target: {required: true, type: string}
route POST /api/v1/deploy/resolve:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  outcome: {choices: failed|succeeded, default: failed, type: string}
route POST /api/v1/deploy/rollback:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  node: {type: string}
  over: {minimum: 0, type: integer}
  target: {required: true, type: string}
  to: {minimum: 0, type: integer}
route POST /api/v1/handoff/accept:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  remark: {type: array}
  remark[]: {type: string}
  result_version: {minimum: 0, type: integer}
  text: {type: string}
route POST /api/v1/handoff/block:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  owner: {type: string}
  text: {default: No reason was given., type: string}
route POST /api/v1/handoff/cancel:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/claim:
  (an unknown parameter): {status: 400}
  for: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  query wait: {maximum: 300, minimum: 0, type: integer}
route POST /api/v1/handoff/comment:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  keep: {default: 'False', type: boolean}
  text: {required: true, type: string}
route POST /api/v1/handoff/done:
  (an unknown parameter): {status: 400}
  artifact: {type: array}
  artifact[]: {type: object|string}
  artifact[].base64: {type: string}
  artifact[].name: {required: true, type: string}
  artifact[].text: {type: string}
  confidence: {minimum: 0, type: number}
  data: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  review: {default: 'False', type: boolean}
  text: {type: string}
route POST /api/v1/handoff/merge:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  into: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/pass:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
  to: {required: true, type: string}
route POST /api/v1/handoff/progress:
  (an unknown parameter): {status: 400}
  for: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
route POST /api/v1/handoff/promote:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
route POST /api/v1/handoff/read:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {type: array}
  id[]: {minimum: 0, type: integer}
  through: {minimum: 0, type: integer}
route POST /api/v1/handoff/refute:
  (an unknown parameter): {status: 400}
  artifact: {type: array}
  artifact[]: {type: object|string}
  artifact[].base64: {type: string}
  artifact[].name: {required: true, type: string}
  artifact[].text: {type: string}
  evidence: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/release:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
route POST /api/v1/handoff/reply:
  (an unknown parameter): {status: 400}
  ask: {default: 'False', type: boolean}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, type: integer}
  instead_of: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {required: true, type: string}
route POST /api/v1/handoff/retry:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  if_waiting: {default: 'False', type: boolean}
  text: {type: string}
route POST /api/v1/handoff/return:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  remark: {type: array}
  remark[]: {type: string}
  result_version: {minimum: 0, type: integer}
  text: {type: string}
route POST /api/v1/handoff/revert:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/send:
  (an unknown parameter): {status: 400}
  at: {type: string}
  attach: {type: array}
  attach[]: {type: object|string}
  attach[].base64: {type: string}
  attach[].name: {required: true, type: string}
  attach[].text: {type: string}
  backlog: {default: 'False', type: boolean}
  criteria: {type: array}
  criteria[]: {type: string}
  depends_on: {type: array}
  depends_on[]: {minimum: 0, type: integer}
  detach: {default: 'False', type: boolean}
  due: {type: string}
  evidence: {type: array}
  evidence[]: {type: string}
  exclude: {type: array}
  exclude[]: {type: string}
  expect: {type: array}
  expect[]: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  needs: {type: array}
  needs[]: {type: string}
  part_of: {minimum: 0, type: integer}
  priority: {choices: high|low|normal|urgent, default: normal, type: string}
  relay: {default: 'False', type: boolean}
  reviewer: {type: string}
  scope: {type: string}
  text: {type: string}
  title: {type: string}
  to: {type: array}
  to[]: {type: string}
route POST /api/v1/handoff/submit:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/unblock:
  (an unknown parameter): {status: 400}
  blocker_version: {minimum: 0, type: integer}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {default: Go on., type: string}
route POST /api/v1/handoff/unread:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {required: true, type: array}
  id[]: {minimum: 0, type: integer}
route POST /api/v1/handoff/verify:
  (an unknown parameter): {status: 400}
  artifact: {type: array}
  artifact[]: {type: object|string}
  artifact[].base64: {type: string}
  artifact[].name: {required: true, type: string}
  artifact[].text: {type: string}
  evidence: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
route POST /api/v1/handoff/watch:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
  stop: {default: 'False', type: boolean}
route POST /api/v1/lesson/add:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  node: {type: string}
  text: {required: true, type: string}
route POST /api/v1/lesson/remove:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  id: {minimum: 0, required: true, type: integer}
route POST /api/v1/network/allow:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  host: {required: true, type: array|string}
  host[]: {type: string}
  node: {required: true, type: string}
route POST /api/v1/network/request:
  (an unknown parameter): {status: 400}
  detach: {default: 'False', type: boolean}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  host: {required: true, type: string}
  summary: {required: true, type: string}
route POST /api/v1/network/revoke:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  host: {required: true, type: string}
  node: {required: true, type: string}
route POST /api/v1/pause:
  (an unknown parameter): {status: 400}
  all: {default: 'False', type: boolean}
  alone: {default: 'False', type: boolean}
  for: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  kill: {default: 'False', type: boolean}
  node: {type: string}
  reason: {default: '', type: string}
route POST /api/v1/propose:
  (an unknown parameter): {status: 400}
  attach: {type: array}
  attach[]: {type: object|string}
  attach[].base64: {type: string}
  attach[].name: {required: true, type: string}
  attach[].text: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  score: {type: array}
  score[]: {type: string}
  text: {type: string}
  title: {required: true, type: string}
route POST /api/v1/resume:
  (an unknown parameter): {status: 400}
  all: {default: 'False', type: boolean}
  backend: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  node: {type: string}
  swarm: {default: 'False', type: boolean}
route POST /api/v1/stop:
  (an unknown parameter): {status: 400}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  run: {minimum: 0, required: true, type: integer}
route POST /api/v1/throttle:
  (an unknown parameter): {status: 400}
  alone: {default: 'False', type: boolean}
  every: {required: true, type: string}
  for: {type: string}
  header Idempotency-Key: {type: string}
  header Swarm-As-Node: {type: string}
  node: {required: true, type: string}
  reason: {default: '', type: string}
statuses:
  GET /: {content: text/html, status: 200}
  GET /api/v1/events/stream: {content: text/event-stream, status: 200}
  GET /board/inbox: {content: text/html, status: 200}
  GET /healthz: {content: application/json, status: 200}
  GET /login: {content: text/html, status: 200}
  GET /metrics: {content: text/plain, status: 200}
  GET /openapi.json: {content: application/json, status: 200}
  GET /pages/: {content: text/html, status: 200}
  GET /pages/approvals/1: {content: text/html, status: 200}
  GET /pages/deploys: {content: text/html, status: 200}
  GET /pages/handoffs: {content: text/html, status: 200}
  GET /pages/handoffs/1: {content: text/html, status: 200}
  GET /pages/inbox: {content: text/html, status: 200}
  GET /pages/keys: {content: text/html, status: 200}
  GET /pages/results: {content: text/html, status: 200}
  GET /pages/runs: {content: text/html, status: 200}
  GET /pages/runs/1: {content: text/html, status: 200}
  GET /pages/usage: {content: text/html, status: 200}
  GET the next page of a list: {content: application/json, status: 200}
  HEAD /healthz: {content: application/json, status: 200}
  POST /login: {content: application/json, status: 200}
  POST /logout: {content: application/json, status: 200}
  a write by GET: {content: application/json, error: usage, status: 405}
  a wrong token: {content: application/json, error: unauthenticated, status: 401}
  no such handoff: {content: application/json, error: not_found, status: 404}
  not the operator: {content: application/json, error: refused, status: 403}
statuses (on a repository):
  POST a webhook: {content: application/json, status: 200}
  a webhook's wrong secret: {content: application/json, status: 401}
swarm.yaml:
  <^x->: {type: any}
  backends: {type: object}
  backends.*: {type: object}
  backends.*.acp: {minItems: 1, type: array|null|string}
  backends.*.acp[]: {type: boolean|number|string}
  backends.*.args: {minItems: 1, type: array|string}
  backends.*.args[]: {type: boolean|number|string}
  backends.*.cli: {choices: claude|codex|opencode, type: null|string}
  backends.*.command: {minItems: 1, type: array|null|string}
  backends.*.command[]: {type: boolean|number|string}
  backends.*.env: {type: object}
  backends.*.env.*: {type: boolean|number|object|string}
  backends.*.env.*.command: {minItems: 1, type: array|string}
  backends.*.env.*.command[]: {type: boolean|number|string}
  backends.*.env.*.env: {type: string}
  backends.*.env.*.file: {type: string}
  backends.*.inherit: {choices: instructions|mcp|skills, maxItems: 1000, type: array|string}
  backends.*.inherit[]: {choices: instructions|mcp|skills, type: string}
  backends.*.model: {type: null|string}
  backends.*.price: {type: null|object}
  backends.*.price.cache_read: {minimum: 0, type: null|number}
  backends.*.price.cache_write: {minimum: 0, type: null|number}
  backends.*.price.input: {minimum: 0, required: true, type: number}
  backends.*.price.output: {minimum: 0, required: true, type: number}
  daily_summary: {default: 'true', type: boolean}
  defaults: {type: object}
  defaults.backend: {default: claude, maxItems: 1000, minLength: 1, type: array|string}
  defaults.backend[]: {type: string}
  defaults.base: {type: null|string}
  defaults.budget: {type: null|object}
  defaults.budget.runs: {minimum: 0, type: integer|null}
  defaults.budget.tokens: {minimum: 0, type: integer|null}
  defaults.budget.usd: {minimum: 0, type: null|number}
  defaults.catch_up: {default: 'false', type: boolean}
  defaults.checks: {maxItems: 1000, minItems: 1, type: array|string}
  defaults.checks[]: {minItems: 1, type: array|boolean|number|string}
  defaults.checks[][]: {type: boolean|number|string}
  defaults.command: {minItems: 1, type: array|null|string}
  defaults.command[]: {type: boolean|number|string}
  defaults.commit: {default: 'false', type: boolean}
  defaults.concurrency: {default: '1', maximum: 1000, minimum: 1, type: integer}
  defaults.env: {type: object}
  defaults.env.*: {type: boolean|number|object|string}
  defaults.env.*.command: {minItems: 1, type: array|string}
  defaults.env.*.command[]: {type: boolean|number|string}
  defaults.env.*.env: {type: string}
  defaults.env.*.file: {type: string}
  defaults.external: {type: boolean}
  defaults.handoff_limit: {maximum: 1000000000000000, minimum: 1, type: integer|null}
  defaults.hide: {maxItems: 1000, type: array|string}
  defaults.hide[]: {type: string}
  defaults.host: {type: null|string}
  defaults.hours: {default: always, type: array|string}
  defaults.hours[]: {type: string}
  defaults.idle: {choices: skip|work, default: work, type: string}
  defaults.land: {choices: merge|pull_request, default: merge, type: null|string}
  defaults.max_attempts: {default: '3', maximum: 1000000000000000, minimum: 1, type: integer}
  defaults.max_idle: {default: 24h, type: string}
  defaults.max_memory: {type: null|string}
  defaults.max_repeats: {default: '10', type: integer|string}
  defaults.model: {type: null|object|string}
  defaults.model.*: {type: string}
  defaults.network: {maxItems: 1000, type: array|null|string}
  defaults.network[]: {type: string}
  defaults.offers: {maxItems: 1000, type: array|string}
  defaults.offers[]: {type: string}
  defaults.private: {type: boolean}
  defaults.prompt: {type: null|string}
  defaults.read: {maxItems: 1000, type: array|string}
  defaults.read[]: {type: string}
  defaults.reviewer: {maxItems: 1000, type: array|string}
  defaults.reviewer[]: {type: string}
  defaults.rubric: {type: null|string}
  defaults.run_budget: {type: null|object}
  defaults.run_budget.tokens: {maximum: 1000000000000000, minimum: 1, type: integer|null}
  defaults.run_budget.usd: {maximum: 1000000000, type: null|number}
  defaults.sandbox: {default: 'true', type: boolean}
  defaults.schedule: {type: null|string}
  defaults.services: {type: object}
  defaults.services.*: {type: object}
  defaults.services.*.command: {minItems: 1, required: true, type: array|string}
  defaults.services.*.command[]: {type: boolean|number|string}
  defaults.services.*.port: {required: true, type: integer}
  defaults.services.*.timeout: {default: 1m, type: string}
  defaults.setup: {maxItems: 1000, minItems: 1, type: array|string}
  defaults.setup[]: {minItems: 1, type: array|boolean|number|string}
  defaults.setup[][]: {type: boolean|number|string}
  defaults.shares: {maxItems: 1000, type: array|string}
  defaults.shares[]: {type: string}
  defaults.stale_after: {type: string}
  defaults.team: {choices: open|tree, default: tree, type: string}
  defaults.tests: {maxItems: 1000, type: array|string}
  defaults.tests[]: {type: string}
  defaults.timeout: {default: 30m, type: string}
  defaults.vars: {type: object}
  defaults.wake: {type: boolean|null|string}
  defaults.wake_cap: {default: '48', maximum: 1000000000000000, minimum: 1, type: integer}
  defaults.wake_gap: {default: 1m, type: string}
  defaults.when: {minItems: 1, type: array|null|string}
  defaults.when[]: {type: boolean|number|string}
  defaults.workdir: {type: null|string}
  defaults.workspace: {choices: shared|temp|worktree, type: null|string}
  forge: {type: null|object}
  forge.kind: {choices: gitea|github, type: null|string}
  forge.token: {required: true, type: object}
  forge.token.command: {minItems: 1, type: array|string}
  forge.token.command[]: {type: boolean|number|string}
  forge.token.env: {type: string}
  forge.token.file: {type: string}
  forge.url: {required: true, type: string}
  heartbeat_url: {type: boolean|null|number|object|string}
  heartbeat_url.command: {minItems: 1, type: array|string}
  heartbeat_url.command[]: {type: boolean|number|string}
  heartbeat_url.env: {type: string}
  heartbeat_url.file: {type: string}
  host_concurrency: {maximum: 1000000000000000, minimum: 1, type: integer|null}
  mail: {type: null|object}
  mail.address: {required: true, type: string}
  mail.authserv_id: {type: null|string}
  mail.ca_file: {type: null|string}
  mail.imap: {type: null|string}
  mail.mailbox: {default: INBOX, type: string}
  mail.oauth2_token: {type: null|object}
  mail.oauth2_token.command: {minItems: 1, type: array|string}
  mail.oauth2_token.command[]: {type: boolean|number|string}
  mail.oauth2_token.env: {type: string}
  mail.oauth2_token.file: {type: string}
  mail.password: {type: null|object}
  mail.password.command: {minItems: 1, type: array|string}
  mail.password.command[]: {type: boolean|number|string}
  mail.password.env: {type: string}
  mail.password.file: {type: string}
  mail.smtp: {required: true, type: string}
  mail.user: {type: null|string}
  name: {required: true, type: null|string}
  nodes: {required: true, type: object}
  nodes.*: {type: object}
  nodes.*.backend: {default: claude, maxItems: 1000, minLength: 1, type: array|string}
  nodes.*.backend[]: {type: string}
  nodes.*.base: {type: null|string}
  nodes.*.budget: {type: null|object}
  nodes.*.budget.runs: {minimum: 0, type: integer|null}
  nodes.*.budget.tokens: {minimum: 0, type: integer|null}
  nodes.*.budget.usd: {minimum: 0, type: null|number}
  nodes.*.catch_up: {default: 'false', type: boolean}
  nodes.*.checks: {maxItems: 1000, minItems: 1, type: array|string}
  nodes.*.checks[]: {minItems: 1, type: array|boolean|number|string}
  nodes.*.checks[][]: {type: boolean|number|string}
  nodes.*.children: {type: object}
  nodes.*.children.*: {type: object}
  nodes.*.command: {minItems: 1, type: array|null|string}
  nodes.*.command[]: {type: boolean|number|string}
  nodes.*.commit: {default: 'false', type: boolean}
  nodes.*.concurrency: {default: '1', maximum: 1000, minimum: 1, type: integer}
  nodes.*.deploys: {type: object}
  nodes.*.deploys.*: {type: object}
  nodes.*.deploys.*.command: {minItems: 1, required: true, type: array|string}
  nodes.*.deploys.*.command[]: {type: boolean|number|string}
  nodes.*.deploys.*.env: {type: object}
  nodes.*.deploys.*.env.*: {type: boolean|number|object|string}
  nodes.*.deploys.*.env.*.command: {minItems: 1, type: array|string}
  nodes.*.deploys.*.env.*.command[]: {type: boolean|number|string}
  nodes.*.deploys.*.env.*.env: {type: string}
  nodes.*.deploys.*.env.*.file: {type: string}
  nodes.*.deploys.*.expires: {default: 72h, type: string}
  nodes.*.deploys.*.files: {maxItems: 1000, type: array|string}
  nodes.*.deploys.*.files[]: {type: string}
  nodes.*.deploys.*.params: {type: object}
  nodes.*.deploys.*.params.*: {type: string}
  nodes.*.deploys.*.ref: {type: null|string}
  nodes.*.deploys.*.timeout: {default: 10m, type: string}
  nodes.*.description: {type: null|string}
  nodes.*.domain: {maxItems: 1000, type: array|string}
  nodes.*.domain[]: {type: string}
  nodes.*.env: {type: object}
  nodes.*.env.*: {type: boolean|number|object|string}
  nodes.*.env.*.command: {minItems: 1, type: array|string}
  nodes.*.env.*.command[]: {type: boolean|number|string}
  nodes.*.env.*.env: {type: string}
  nodes.*.env.*.file: {type: string}
  nodes.*.external: {type: boolean}
  nodes.*.forge: {type: null|object}
  nodes.*.forge.kind: {choices: gitea|github, type: null|string}
  nodes.*.forge.token: {required: true, type: object}
  nodes.*.forge.token.command: {minItems: 1, type: array|string}
  nodes.*.forge.token.command[]: {type: boolean|number|string}
  nodes.*.forge.token.env: {type: string}
  nodes.*.forge.token.file: {type: string}
  nodes.*.forge.url: {required: true, type: string}
  nodes.*.handoff_limit: {maximum: 1000000000000000, minimum: 1, type: integer|null}
  nodes.*.hide: {maxItems: 1000, type: array|string}
  nodes.*.hide[]: {type: string}
  nodes.*.host: {type: null|string}
  nodes.*.hours: {default: always, type: array|string}
  nodes.*.hours[]: {type: string}
  nodes.*.idle: {choices: skip|work, default: work, type: string}
  nodes.*.land: {choices: merge|pull_request, default: merge, type: null|string}
  nodes.*.max_attempts: {default: '3', maximum: 1000000000000000, minimum: 1, type: integer}
  nodes.*.max_idle: {default: 24h, type: string}
  nodes.*.max_memory: {type: null|string}
  nodes.*.max_repeats: {default: '10', type: integer|string}
  nodes.*.model: {type: null|object|string}
  nodes.*.model.*: {type: string}
  nodes.*.network: {maxItems: 1000, type: array|null|string}
  nodes.*.network[]: {type: string}
  nodes.*.offers: {maxItems: 1000, type: array|string}
  nodes.*.offers[]: {type: string}
  nodes.*.private: {type: boolean}
  nodes.*.prompt: {type: null|string}
  nodes.*.read: {maxItems: 1000, type: array|string}
  nodes.*.read[]: {type: string}
  nodes.*.renamed_from: {maxItems: 1000, type: array|string}
  nodes.*.renamed_from[]: {type: string}
  nodes.*.reviewer: {maxItems: 1000, type: array|string}
  nodes.*.reviewer[]: {type: string}
  nodes.*.rubric: {type: null|string}
  nodes.*.run_budget: {type: null|object}
  nodes.*.run_budget.tokens: {maximum: 1000000000000000, minimum: 1, type: integer|null}
  nodes.*.run_budget.usd: {maximum: 1000000000, type: null|number}
  nodes.*.sandbox: {default: 'true', type: boolean}
  nodes.*.schedule: {type: null|string}
  nodes.*.services: {type: object}
  nodes.*.services.*: {type: object}
  nodes.*.services.*.command: {minItems: 1, required: true, type: array|string}
  nodes.*.services.*.command[]: {type: boolean|number|string}
  nodes.*.services.*.port: {required: true, type: integer}
  nodes.*.services.*.timeout: {default: 1m, type: string}
  nodes.*.setup: {maxItems: 1000, minItems: 1, type: array|string}
  nodes.*.setup[]: {minItems: 1, type: array|boolean|number|string}
  nodes.*.setup[][]: {type: boolean|number|string}
  nodes.*.shares: {maxItems: 1000, type: array|string}
  nodes.*.shares[]: {type: string}
  nodes.*.stale_after: {type: string}
  nodes.*.team: {choices: open|tree, default: tree, type: string}
  nodes.*.tests: {maxItems: 1000, type: array|string}
  nodes.*.tests[]: {type: string}
  nodes.*.timeout: {default: 30m, type: string}
  nodes.*.triggers: {type: object}
  nodes.*.triggers.*: {type: object}
  nodes.*.triggers.*.ci: {type: null|string}
  nodes.*.triggers.*.command: {minItems: 1, type: array|null|string}
  nodes.*.triggers.*.command[]: {type: boolean|number|string}
  nodes.*.triggers.*.every: {default: 5m, type: string}
  nodes.*.triggers.*.files: {type: null|string}
  nodes.*.triggers.*.issues: {type: null|string}
  nodes.*.triggers.*.mail: {type: null|string}
  nodes.*.triggers.*.replies: {choices: auto|never|review, type: string}
  nodes.*.triggers.*.schedule: {type: null|string}
  nodes.*.triggers.*.task: {type: null|string}
  nodes.*.triggers.*.webhook: {type: null|object}
  nodes.*.triggers.*.webhook.command: {minItems: 1, type: array|string}
  nodes.*.triggers.*.webhook.command[]: {type: boolean|number|string}
  nodes.*.triggers.*.webhook.env: {type: string}
  nodes.*.triggers.*.webhook.file: {type: string}
  nodes.*.vars: {type: object}
  nodes.*.wake: {type: boolean|null|string}
  nodes.*.wake_cap: {default: '48', maximum: 1000000000000000, minimum: 1, type: integer}
  nodes.*.wake_gap: {default: 1m, type: string}
  nodes.*.when: {minItems: 1, type: array|null|string}
  nodes.*.when[]: {type: boolean|number|string}
  nodes.*.workdir: {type: null|string}
  nodes.*.workspace: {choices: shared|temp|worktree, type: null|string}
  notify: {maxItems: 1000, type: array|boolean|number|object|string}
  notify.command: {minItems: 1, type: array|string}
  notify.command[]: {type: boolean|number|string}
  notify.env: {type: string}
  notify.file: {type: string}
  notify[]: {type: boolean|number|object|string}
  notify[].command: {minItems: 1, type: array|string}
  notify[].command[]: {type: boolean|number|string}
  notify[].env: {type: string}
  notify[].file: {type: string}
  operator: {type: null|object}
  operator.email: {maxItems: 1000, type: array|string}
  operator.email[]: {type: string}
  operator.tasks: {default: 'false', type: boolean}
  retention: {type: null|object|string}
  retention.backups: {maximum: 10000, minimum: 0, type: integer}
  retention.copies: {maximum: 1000000000000000, minimum: 1, type: integer}
  retention.handoffs: {default: forever, type: string}
  retention.log_size: {default: 1GiB, type: string}
  retention.logs: {default: 30d, type: string}
  shared_storage: {type: boolean}
  state_dir: {default: .swarm, type: null|string}
  store: {type: boolean|null|number|object|string}
  store.command: {minItems: 1, type: array|string}
  store.command[]: {type: boolean|number|string}
  store.env: {type: string}
  store.file: {type: string}
  team: {choices: open|tree, default: tree, type: string}
  telegram: {type: null|object}
  telegram.api_url: {type: string}
  telegram.chat_id: {required: true, type: integer}
  telegram.token: {required: true, type: object}
  telegram.token.command: {minItems: 1, type: array|string}
  telegram.token.command[]: {type: boolean|number|string}
  telegram.token.env: {type: string}
  telegram.token.file: {type: string}
  telegram.user_id: {type: integer|null}
  timezone: {type: null|string}
tool ctx_delete:
  if_version: {minimum: 0, type: integer}
  key: {required: true, type: string}
  node: {type: string}
tool ctx_get:
  key: {required: true, type: string}
  node: {type: string}
tool ctx_list:
  node: {type: string}
tool ctx_set:
  if_version: {minimum: 0, type: integer}
  keep_ttl: {default: 'False', type: boolean}
  key: {required: true, type: string}
  node: {type: string}
  ttl: {type: string}
  value: {required: true, type: string}
tool deploy_request:
  detach: {default: 'False', type: boolean}
  param: {type: array}
  param[]: {type: string}
  part_of: {minimum: 0, type: integer}
  relay: {default: 'False', type: boolean}
  summary: {required: true, type: string}
  target: {required: true, type: string}
tool events:
  after: {minimum: 0, type: integer}
  limit: {default: '50', minimum: 0, type: integer}
  root: {minimum: 0, type: integer}
  since: {type: string}
tool handoff_accept:
  id: {minimum: 0, required: true, type: integer}
  remark: {type: array}
  remark[]: {type: string}
  result_version: {minimum: 0, type: integer}
  text: {type: string}
tool handoff_block:
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  owner: {type: string}
  text: {default: No reason was given., type: string}
tool handoff_cancel:
  id: {minimum: 0, required: true, type: integer}
  text: {type: string}
tool handoff_claim:
  for: {type: string}
  id: {minimum: 0, type: integer}
tool handoff_comment:
  id: {minimum: 0, required: true, type: integer}
  keep: {default: 'False', type: boolean}
  text: {required: true, type: string}
tool handoff_done:
  artifact: {type: array}
  artifact[]: {type: object|string}
  artifact[].base64: {type: string}
  artifact[].name: {required: true, type: string}
  artifact[].text: {type: string}
  confidence: {minimum: 0, type: number}
  data: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  review: {default: 'False', type: boolean}
  text: {type: string}
tool handoff_fetch:
  id: {minimum: 0, required: true, type: integer}
  name: {type: string}
tool handoff_list:
  after: {minimum: 0, type: integer}
  before: {minimum: 0, type: integer}
  kind: {choices: digest|notice|report|task, type: string}
  limit: {default: '50', minimum: 0, type: integer}
  node: {type: string}
  pool: {default: 'False', type: boolean}
  queue: {default: 'False', type: boolean}
  search: {type: string}
  since: {type: string}
  status: {choices: backlog|blocked|cancelled|done|failed|in-progress|open|review|shelved|unfinished|waiting, type: string}
tool handoff_pass:
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
  to: {required: true, type: string}
tool handoff_progress:
  for: {type: string}
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
tool handoff_promote:
  id: {minimum: 0, required: true, type: integer}
tool handoff_release:
  id: {minimum: 0, type: integer}
  lease_token: {type: string}
  text: {type: string}
tool handoff_retry:
  id: {minimum: 0, required: true, type: integer}
  if_waiting: {default: 'False', type: boolean}
  text: {type: string}
tool handoff_return:
  id: {minimum: 0, required: true, type: integer}
  remark: {type: array}
  remark[]: {type: string}
  result_version: {minimum: 0, type: integer}
  text: {type: string}
tool handoff_send:
  at: {type: string}
  attach: {type: array}
  attach[]: {type: object|string}
  attach[].base64: {type: string}
  attach[].name: {required: true, type: string}
  attach[].text: {type: string}
  backlog: {default: 'False', type: boolean}
  criteria: {type: array}
  criteria[]: {type: string}
  depends_on: {type: array}
  depends_on[]: {minimum: 0, type: integer}
  detach: {default: 'False', type: boolean}
  due: {type: string}
  evidence: {type: array}
  evidence[]: {type: string}
  exclude: {type: array}
  exclude[]: {type: string}
  expect: {type: array}
  expect[]: {type: string}
  needs: {type: array}
  needs[]: {type: string}
  part_of: {minimum: 0, type: integer}
  priority: {choices: high|low|normal|urgent, default: normal, type: string}
  relay: {default: 'False', type: boolean}
  reviewer: {type: string}
  scope: {type: string}
  text: {type: string}
  title: {type: string}
  to: {type: array}
  to[]: {type: string}
tool handoff_show:
  id: {minimum: 0, required: true, type: integer}
  peek: {default: 'False', type: boolean}
tool handoff_similar:
  limit: {default: '10', minimum: 0, type: integer}
  text: {required: true, type: string}
tool handoff_unblock:
  blocker_version: {minimum: 0, type: integer}
  id: {minimum: 0, required: true, type: integer}
  text: {default: Go on., type: string}
tool nodes:
  active_within: {type: string}
  offers: {type: array}
  offers[]: {type: string}
tool other:
  arguments: {type: object}
  operation: {choices: approval_list|approval_show|audit|ctx_history|deploy_list|deploy_show|handoff_diff|handoff_merge|handoff_refute|handoff_reply|handoff_submit|handoff_verify|lesson_add|lesson_list|logs|network_request|pause|results|resume|runs|throttle|usage, required: true, type: string}
tool propose:
  attach: {type: array}
  attach[]: {type: object|string}
  attach[].base64: {type: string}
  attach[].name: {required: true, type: string}
  attach[].text: {type: string}
  score: {type: array}
  score[]: {type: string}
  text: {type: string}
  title: {required: true, type: string}
tool status: {}
tool whoami: {}
