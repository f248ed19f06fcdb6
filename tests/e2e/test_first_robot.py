"""The very first robot, on a Home Assistant that has no entry of the integration."""

import pytest

from demo.api import DOMAIN, FLOWS
from demo.pairing import find_device
from demo.waiting import wait_for
from simulator import Firmware

from .evidence import complaints
from .home import PATIENCE_SECONDS, at_rest, bare_home_assistant, new_robot


async def discovered_flow(api):
    async def offered():
        flows = await api.command("config_entries/flow/progress")
        return [flow for flow in flows if flow["handler"] == DOMAIN]

    (flow,) = await wait_for(offered, "a discovered robot")
    return await api.request("GET", f"{FLOWS}/{flow['flow_id']}")


@pytest.mark.parametrize("firmware", Firmware)
async def test_first_robot_is_discovered_paired_and_obeys(tmp_path, firmware):
    async with bare_home_assistant(tmp_path) as hass:
        api = hass.api
        assert await api.command("config_entries/get", domain=DOMAIN) == []

        async with new_robot(api, firmware, 1) as robot:
            form = await discovered_flow(api)
            assert form["step_id"] == "pair"
            wrong = f"{(int(robot.pairing_code) + 1) % 10**6:06}"
            assert (await api.submit(form, code=wrong))["errors"]
            paired = await api.submit(form, code=robot.pairing_code)
            assert paired["type"] == "create_entry"
            device = await find_device(api, robot.mac)
            await at_rest(robot)

            # Only what the robot keeps in flash can let it in again.
            await robot.reboot()
            await at_rest(robot)
            await api.call(
                "number.set_value", entity_id=device.entities["brightness"], value=37
            )
            if firmware is Firmware.FACTORY:
                robot.tap_screen()
            await robot.until(lambda: robot.brightness == 37, PATIENCE_SECONDS)
            assert robot.faults == []

    # A factory robot listens whenever it is connected, and this home has no brain.
    deaf = "the pipeline does not support speech-to-text"
    assert [record for record in complaints(hass.log) if deaf not in record] == []
