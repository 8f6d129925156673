// A flight round the island, whose cells are cooked as they come near.

import { World } from "pcg-engine";
import { WorldGroup } from "pcg-engine/three";
import * as THREE from "three";
import { addKnob, census, say } from "./panel.js";

const SKY = 0xb4cde4;
/** x, z and the height above the sea. It starts at the village. */
const ROUTE = [
  [-1050, 1050, 210],
  [-350, 250, 260],
  [150, -600, 640],
  [1300, -1700, 720],
  [2500, -300, 380],
  [1700, 1500, 260],
  [200, 2500, 200],
  [-1200, 2100, 190],
];

/** @param {import("./main.js").Stage} stage */
export async function fly({ scene, camera }) {
  const world = await World.load("graphs/worlds/landscape.world.json");
  const cells = new WorldGroup(world, { onError: (error) => say("trouble", error.message) });
  const route = new THREE.CatmullRomCurve3(
    ROUTE.map(([x, z, y]) => new THREE.Vector3(x, y, z)),
    true,
  );
  const length = route.getLength();
  scene.add(cells);
  scene.background = new THREE.Color(SKY);
  scene.fog = new THREE.Fog(SKY, 500, 6500);
  Object.assign(camera, { near: 8, far: 7000 }).updateProjectionMatrix();

  const flight = { metres: 0, speed: 60, height: 0 };
  say(
    "about",
    "An island 8 km across, with roads, a village and a million plants. Nothing is baked.",
  );
  addKnob({ label: "speed (m/s)", value: flight.speed, min: 0, max: 400, step: 10 }, (speed) => {
    flight.speed = speed;
  });
  addKnob({ label: "climb (m)", value: 0, min: 0, max: 1200, step: 10 }, (height) => {
    flight.height = height;
  });

  let hasTakenOff = false;
  return {
    world,
    flight,
    length,
    /** @param {number} seconds */
    frame(seconds) {
      hasTakenOff ||= world.settled;
      if (hasTakenOff) flight.metres += flight.speed * seconds;
      const at = (/** @type {number} */ ahead) =>
        route.getPointAt(((flight.metres + ahead) / length) % 1);
      camera.position.copy(at(0)).y += flight.height;
      camera.lookAt(at(700).setY(at(0).y - 170));
      cells.follow(camera.position);
      say("status", `${census(cells)}${cells.children.length} cells, ${world.pending} to come`);
      return true;
    },
    dispose() {
      cells.dispose();
      scene.fog = null;
    },
  };
}
