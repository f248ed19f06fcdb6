blueprint:
  name: "Stack-chan: job status by webhook"
  description: >-
    Shows a build, a backup or a coding agent on the robot's ring and face. POST JSON or
    a form to `/api/webhook/` and your ID, with `state` (working, waiting, error, done,
    failed or cancelled), and optionally `job` and `message`.
  domain: automation
  homeassistant:
    min_version: 2026.10.0
  input:
    robot:
      name: Robot
      selector:
        device:
          entity:
            integration: stackchan
            domain: assist_satellite
    webhook_id:
      name: Webhook ID
      description: This is the only secret, so make it long and random.
      selector:
        text:
    local_only:
      name: Only from the local network
      default: true
      selector:
        boolean:

mode: queued
max: 100
# A trace would keep the words.
trace:
  stored_traces: 0

triggers:
  - trigger: webhook
    webhook_id: !input webhook_id
    allowed_methods: [POST]
    local_only: !input local_only

actions:
  - action: stackchan.task_status
    target:
      device_id: !input robot
    # Only these three fields pass, so that a caller cannot choose another target.
    data: >-
      {% set body = trigger.json if trigger.json is defined else trigger.data %}
      {% set body = body if body is mapping else {} %}
      {{ {'state': body.get('state') | string | trim | lower,
          'job': body.get('job') | default('', true) | string | trim or 'webhook',
          'message': body.get('message') | default('', true) | string} }}
