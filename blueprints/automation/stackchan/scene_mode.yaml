blueprint:
  name: "Stack-chan: scene mode by schedule, zone or meeting"
  description: >-
    Sets a scene mode while a schedule or a calendar is on, or someone is in a zone, and
    puts the earlier mode back afterwards. A mode that you choose meanwhile stays.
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
    scene_mode:
      name: Scene mode
      description: Quiet and silent leave alone a robot that is already quieter.
      default: silent
      selector:
        select:
          options: [voice, quiet, silent, "off", auto]
    busy:
      name: While any of these is on
      description: Schedules, calendars, or sensors such as "in a call".
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: [schedule, calendar, binary_sensor, input_boolean]
    people:
      name: Or while any of these people
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: person
    zones:
      name: Is in one of these zones
      default: []
      selector:
        entity:
          multiple: true
          filter:
            domain: zone
    usual_mode:
      name: Usual mode
      description: Used afterwards if a restart has made Home Assistant forget the earlier mode.
      default: voice
      selector:
        select:
          options: [voice, quiet, silent, "off", auto]

mode: queued

triggers:
  - trigger: state
    entity_id: !input busy
    to: ["on", "off"]
  - trigger: state
    entity_id: !input zones
    attribute: persons
  - trigger: homeassistant
    event: start

variables:
  robot: !input robot
  wanted: !input scene_mode
  busy: !input busy
  people: !input people
  zones: !input zones

actions:
  # Here and not above, so that a run which had to queue sees the present states.
  - variables:
      select: >-
        {% for each in device_entities(robot) if each is match('select[.]')
             and 'silent' in (state_attr(each, 'options') or []) %}{{ each }}{% endfor %}
      # This scene holds the earlier mode, and exists only while ours is in force.
      memo: "before_{{ this.entity_id.split('.')[1] }}"
      remembered: "{{ states.scene[memo] is not none }}"
      is_on: >-
        {{ busy | select('is_state', 'on') | list | count > 0
           or zones | map('state_attr', 'persons') | select | flatten
              | select('in', people) | list | count > 0 }}
      was_on: >-
        {% set before = trigger.from_state | default(none) %}
        {{ before is not none and (before.state == 'on'
           or before.attributes.get('persons', []) | select('in', people) | list | count > 0) }}
      # Not a restart, nor an entity coming back, nor someone else entering the zone.
      just_began: >-
        {% set before, after = trigger.from_state | default(none), trigger.to_state | default(none) %}
        {{ not was_on and before is not none and after is not none
           and before.state not in ['unavailable', 'unknown'] and (after.state == 'on'
           or after.attributes.get('persons', []) | select('in', people) | list | count > 0) }}
      loosens: >-
        {% set order = ['voice', 'auto', 'quiet', 'silent', 'off'] %}
        {{ select == '' or states(select) not in order[:order.index(wanted) + 1] }}
  - condition: "{{ select != '' and states(select) != 'unavailable' }}"
  - choose:
      - alias: It begins
        conditions: "{{ is_on and not remembered }}"
        sequence:
          - alias: After a restart, the mode in force is ours and not the earlier one
            condition: "{{ just_began or not is_state(select, wanted) }}"
          - action: scene.create
            data:
              scene_id: "{{ memo }}"
              snapshot_entities: "{{ [select] }}"
          - condition: "{{ not loosens or (just_began and wanted in ['voice', 'auto']) }}"
          - action: select.select_option
            target:
              entity_id: "{{ select }}"
            data:
              option: !input scene_mode
      - alias: It ends
        conditions: >-
          {{ not is_on and remembered
             and (was_on or (trigger.to_state | default(none) or {}).state | default == 'off') }}
        sequence:
          - if: "{{ is_state(select, wanted) }}"
            then:
              - action: scene.turn_on
                target:
                  entity_id: "scene.{{ memo }}"
          - action: scene.delete
            target:
              entity_id: "scene.{{ memo }}"
      - alias: It ends, and the earlier mode is forgotten
        conditions: "{{ not is_on and was_on and is_state(select, wanted) }}"
        sequence:
          - action: select.select_option
            target:
              entity_id: "{{ select }}"
            data:
              option: !input usual_mode
