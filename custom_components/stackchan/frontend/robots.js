// Finding robots and their entities in Home Assistant's registries.

export const DOMAIN = "stackchan";

const ours = (hass) => Object.values(hass.entities).filter((each) => each.platform === DOMAIN);

export function firstRobot(hass) {
  return ours(hass).find((each) => each.translation_key === "scene_mode")?.device_id;
}

/** Return entity ids by translation key: the robot's, and the brain's mood and bond. */
export function entitiesOf(hass, deviceId) {
  const found = {};
  for (const { entity_id: id, device_id: device, translation_key: key } of ours(hass)) {
    if (device === deviceId) found[id.startsWith("assist_satellite.") ? "satellite" : key] = id;
    else if (key === "mood" || key === "bond") found[key] ??= id;
  }
  return found;
}
