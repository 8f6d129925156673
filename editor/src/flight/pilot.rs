//! Where the viewer of a world is, and how they move.

use anyhow::{Result, bail};
use pcg_engine::glam::{DVec3, Vec2, Vec3, Vec3Swizzles, dvec3};
use pcg_engine::world::{Blueprint, CellMode, Level, View};

use super::{Resident, drawn_levels};
use crate::scene::{Bounds, Camera};

/// For a world whose levels give no sense of its size.
const USUAL_REACH: f32 = 200.0;

pub struct Pilot {
    pub camera: Camera,
    /// Units a second.
    pub speed: f32,
    /// Whether it moves ahead by itself, or on along the path.
    pub is_cruising: bool,
    /// The anchor of every path level.
    pub arc: f64,
    /// Whether the camera rides the path at the anchor.
    pub rides_path: bool,
    /// Whether the first view is still to be fitted to the cells as they arrive.
    is_arriving: bool,
    /// Whether the viewer has named a place, which that view then keeps to.
    is_sent: bool,
    /// Whether the world is of cubes, and so has no ground.
    pub is_space: bool,
    pub reach: f32,
}

impl Pilot {
    pub fn new(blueprint: &Blueprint) -> Self {
        let levels = blueprint.levels();
        let reach = Self::reach(blueprint);
        let path = Self::path(blueprint);
        let is_space = levels.iter().any(|level| level.mode() == CellMode::Xyz);
        let eye = match drawn_levels(blueprint).next() {
            _ if is_space => dvec3(0.0, 1.1, 2.6),
            Some(_) => dvec3(0.25, 0.16, 0.55),
            // A world that is still to be built is best seen from above.
            None => dvec3(0.08, 0.2, 0.26),
        };
        Self {
            camera: Camera::looking(eye * f64::from(reach), DVec3::ZERO),
            speed: path.map_or(reach * 0.25, |level| level.cell_size() as f32 * 0.5),
            is_cruising: false,
            arc: 0.0,
            rides_path: path.is_some(),
            is_arriving: !is_space,
            is_sent: false,
            is_space,
            reach,
        }
    }

    /// How far the finest level is drawn, or would be if it had anything to draw.
    pub fn reach(blueprint: &Blueprint) -> f32 {
        let radius = |it: &Level| it.generation_radius().filter(|_| it.mode() != CellMode::Path);
        let reach = drawn_levels(blueprint).filter_map(radius).reduce(f64::min);
        let reach = reach.or_else(|| blueprint.levels().iter().filter_map(radius).next_back());
        reach.map_or(USUAL_REACH, |it| it as f32).max(1e-3)
    }

    /// The level that the camera rides, if it can.
    pub fn path(blueprint: &Blueprint) -> Option<&Level> {
        Self::paths(blueprint).next()
    }

    /// A level that is cooked only where it is read may lack the sectors ahead. The last is never such.
    fn paths(blueprint: &Blueprint) -> impl Iterator<Item = &Level> {
        let levels = drawn_levels(blueprint).chain(blueprint.levels().last());
        levels.filter(|level| level.mode() == CellMode::Path)
    }

    pub fn view(&self) -> View {
        View::at(self.camera.eye).along(self.arc)
    }

    /// The viewer has taken the controls.
    pub fn take_over(&mut self) {
        (self.is_arriving, self.rides_path) = (false, false);
    }

    /// Goes to `X, Y, Z`, or to `X, Z` at the same height or else clear of the ground there.
    pub fn go_to(&mut self, place: &str) -> Result<()> {
        let words = place.split([',', ' ']).filter(|word| !word.is_empty());
        let numbers: Option<Vec<f64>> =
            words.map(|word| word.parse().ok().filter(|it: &f64| it.is_finite())).collect();
        let (eye, rises) = match numbers.as_deref() {
            Some(&[x, z]) => (dvec3(x, self.camera.eye.y, z), !self.is_space),
            Some(&[x, y, z]) => (dvec3(x, y, z), false),
            _ => bail!("{place:?} is not a place; type X, Z or X, Y, Z, as in 6e6, -250"),
        };
        self.take_over();
        (self.camera.eye, self.is_arriving, self.is_sent) = (eye, rises, true);
        Ok(())
    }

    /// Moves right, up and forward for this many seconds. Up is the world's.
    pub fn fly(&mut self, heading: Vec3, seconds: f32) {
        let right = self.camera.axes().x_axis;
        let step = right * heading.x + Vec3::Y * heading.y + self.forward() * heading.z;
        self.camera.eye += (step * self.speed * seconds).as_dvec3();
        self.take_over();
    }

    /// Over ground it is level, since a viewer who looks at the land does not mean to dive into it.
    fn forward(&self) -> Vec3 {
        let ahead = self.camera.axes().z_axis;
        if self.is_space { ahead } else { ahead.with_y(0.0).normalize_or_zero() }
    }

    /// Does what it does by itself in this many seconds.
    pub fn advance(&mut self, blueprint: &Blueprint, cells: &[Resident], seconds: f32) {
        let step = if self.is_cruising { self.speed * seconds } else { 0.0 };
        match Self::path(blueprint).filter(|_| self.rides_path) {
            Some(level) => {
                let (length, arc) =
                    (level.path_length().unwrap_or(1.0), self.arc + f64::from(step));
                self.arc =
                    if level.is_closed() { arc.rem_euclid(length) } else { arc.clamp(0.0, length) };
                let camera = Self::paths(blueprint).find_map(|level| self.riding(level, cells));
                self.camera = camera.unwrap_or(self.camera);
            }
            None if self.is_cruising => {
                self.is_arriving = false;
                self.camera.eye += (self.forward() * step).as_dvec3();
            }
            None if self.is_arriving => self.arrive(blueprint, cells),
            None => {}
        }
    }

    /// Rises clear of the ground nearby, or takes in the whole of a world that has one cell.
    fn arrive(&mut self, blueprint: &Blueprint, cells: &[Resident]) {
        let drawings = cells.iter().map(|cell| &cell.drawing).filter(|it| !it.bounds.is_empty());
        let is_one_cell = blueprint.levels().iter().all(|it| it.mode() == CellMode::Unbounded);
        if is_one_cell && !self.is_sent {
            let bounds = drawings.map(|it| it.bounds.moved(it.origin.as_vec3()));
            self.camera.frame(bounds.fold(Bounds::EMPTY, Bounds::union), [0.5; 2].into());
            self.speed = self.camera.distance * 0.25;
            return;
        }
        let gap = |it: Bounds| Vec2::ZERO.clamp(it.min.xz(), it.max.xz()).length();
        let near = drawings.filter(|it| gap(it.bounds_from(&self.camera)) <= self.reach * 0.3);
        let tops = near.map(|it| it.origin.y + f64::from(it.bounds.max.y + self.reach * 0.06));
        let clear = tops.fold(f64::MIN, f64::max);
        if clear > self.camera.eye.y {
            self.camera.eye.y = clear;
            if !self.is_sent {
                self.camera = Camera::looking(self.camera.eye, DVec3::Y * clear * 0.45);
            }
        }
    }

    /// Looks along a curve through the centres of the sectors, from above and behind the anchor.
    fn riding(&self, level: &Level, cells: &[Resident]) -> Option<Camera> {
        let length = level.path_length().unwrap_or(1.0);
        let sectors = (length / level.cell_size()).round().max(1.0) as i64;
        let centre = |sector: i64| {
            let sector = match level.is_closed() {
                true => sector.rem_euclid(sectors),
                false => sector.clamp(0, sectors - 1),
            };
            cells.iter().find(|it| it.level == level.index() && it.coord[0] == sector)?.centre
        };
        // A quadratic B-spline, which turns smoothly.
        let curve = |along: f64| {
            let (sector, share) = (along.floor() as i64, along - along.floor());
            let here = centre(sector)?;
            let [from, to] =
                [-1, 1].map(|side| here.midpoint(centre(sector + side).unwrap_or(here)));
            Some(from.lerp(here, share).lerp(here.lerp(to, share), share))
        };
        let along = self.arc / length * sectors as f64;
        let (here, ahead) = (curve(along)?, curve(along + 1.2)?);
        let span = here.distance(ahead).max(level.cell_size() * 0.1);
        Some(Camera::looking(here + (here - ahead) * 0.3 + DVec3::Y * span * 0.3, ahead))
    }
}
