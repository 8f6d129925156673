//! `terrainTile`: a cell's part of one endless grid.

use glam::{DVec3, Vec3Swizzles};
use pcg_kernels::surfaces::TerrainGrid;
use pcg_kernels::{Result, ensure};

use crate::nodes::{Context, Kernel, Outputs, PartUse, Pin, Placing, Reach, declare, one};

declare! {
    /// The part of an endless flat grid of triangles that lies in a window, with a `uv` of (x, -z)
    /// and `quadSize`. Levels of detail that share a `borderSpacing` meet without cracks.
    struct TerrainTile("terrainTile", Source, [], [Pin::OUT]) as Kernel {
        /// The window's low corner. It has the quads whose low corners lie in it, on X and Z.
        bounds_min: DVec3 = [0.0; 3];
        /// The window's high corner, which is outside it.
        bounds_max: DVec3 = [128.0, 0.0, 128.0];
        /// The side of a quad.
        spacing: f64 = 2.0, at_least(0);
        /// On a coarse level, the `spacing` of the finest. The borders of its tiles are cut that
        /// finely. It must divide `spacing`, and 0 leaves them as they are.
        border_spacing: f64 = 0.0, at_least(0);
        /// With `borderSpacing`, the distance from one border to the next: the level's `cellSize`.
        tile_size: f64 = 0.0, at_least(0);
    }
}

impl Kernel for TerrainTile {
    fn placing(&self) -> Placing<'_> {
        Placing::filling(self.bounds_min.with_y(0.0), self.bounds_max.with_y(0.0))
    }

    fn reach(&self) -> Reach {
        Reach::WINDOW.on_parts(PartUse { quad_size: Some(self.spacing), ..PartUse::NONE })
    }

    fn cook(&self, cx: &Context) -> Result<Outputs> {
        let Self { spacing, border_spacing, tile_size, .. } = *self;
        ensure!(spacing > 0.0, "param \"spacing\" must be above 0");
        let grid = if border_spacing == 0.0 || border_spacing == spacing {
            TerrainGrid { unit: spacing, cuts: 1.0, tile_quads: 1.0 }
        } else {
            ensure!(
                tile_size > 0.0,
                "\"borderSpacing\" needs \"tileSize\"; set it to the cell size"
            );
            TerrainGrid {
                unit: border_spacing,
                cuts: times(("spacing", spacing), ("borderSpacing", border_spacing))?,
                tile_quads: times(("tileSize", tile_size), ("spacing", spacing))?,
            }
        };
        one(grid.mesh(cx.exec, [self.bounds_min.xz(), self.bounds_max.xz()])?)
    }
}

/// How many times one param goes into another, which must be a whole number.
fn times((name, length): (&str, f64), (part_name, part): (&str, f64)) -> Result<f64> {
    const MOST: f64 = 16_777_216.0;
    let times = (length / part).round();
    ensure!(
        (1.0..=MOST).contains(&times) && (length / part - times).abs() < 1e-6,
        "param {name:?} is {length}, but must be from 1 to {MOST} whole times {part_name:?}, which is {part}"
    );
    Ok(times)
}
