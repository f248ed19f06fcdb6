blueprint:
  name: "Stack-chan: silent replies to my phone"
  description: >-
    Sends you the text of each reply and announcement that the robot could not say
    aloud.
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
    phone:
      name: Send to
      selector:
        entity:
          filter:
            domain: notify

mode: queued
# A trace would keep the words.
trace:
  stored_traces: 0

triggers:
  - trigger: stackchan.replied
    target:
      device_id: !input robot
    options:
      delivery: [silent]

variables:
  phone: !input phone

conditions:
  - alias: A robot that is sent its own replies would never stop
    condition: template
    value_template: "{{ phone not in integration_entities('stackchan') }}"

# The data is one mapping, or a text such as 1.50 would be taken for a number.
actions:
  - if: "{{ phone in integration_entities('telegram_bot') }}"
    then:
      # Its notifier would read the text as Markdown.
      - action: telegram_bot.send_message
        data: >-
          {{ {'entity_id': phone, 'message': trigger.to_state.attributes.text,
              'parse_mode': 'plain_text', 'disable_web_page_preview': true} }}
    else:
      - action: notify.send_message
        target:
          entity_id: !input phone
        data: "{{ {'message': trigger.to_state.attributes.text} }}"
