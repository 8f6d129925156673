// The nearest path, and the area around a point.

fn nearest_path(table: u32, x: u32, y: u32, z: u32, limit: f64) -> Vector {
    if is_searched(vec3(x, y, z)) {
        let found = nearest_segment(table, 0u, bitcast<Point>(vec3(x, y, z)), limit);
        if found.segment != MISS {
            return Vector(f64(found.segment), found.share, sqrt(found.squared));
        }
    }
    return Vector(-1.0, 0.0, infinity());
}

fn is_in_area(table: u32, point: Point) -> bool {
    let tree = tree_at(section(table, 0u));
    let ends = section(table, 1u);
    let ray_end = Point(FAR, point.y, point.z);
    var winding = 0;
    for (var leaf = leaf_from(tree, 1u, point, ray_end); leaf != 0u; leaf = leaf_from(tree, after(leaf), point, ray_end)) {
        for (var item = first_item(tree, leaf); item < first_item(tree, leaf + 1u); item++) {
            let at = ends + 6u * shelf[item];
            winding += crossing(point_at(at).xz, point_at(at + 3u).xz, point.xz);
        }
    }
    return winding > 0;
}

// The primitive of the lowest ring that holds a point.
fn holder(table: u32, point: Point) -> u32 {
    let tree = tree_at(section(table, 5u));
    let primitives = section(table, 7u);
    var lowest = MISS;
    for (var leaf = leaf_from(tree, 1u, point, point); leaf != 0u; leaf = leaf_from(tree, after(leaf), point, point)) {
        for (var item = first_item(tree, leaf); item < first_item(tree, leaf + 1u); item++) {
            let ring = shelf[item];
            if ring < lowest && shelf[primitives + ring] != MISS && polygon_holds(table, section(table, 6u), ring, point.xz) {
                lowest = ring;
            }
        }
    }
    if lowest == MISS {
        return MISS;
    }
    return shelf[primitives + lowest];
}

fn area_around(table: u32, x: u32, y: u32, z: u32, limit: f64) -> vec2<u32> {
    var found = vec2(0x7F800000u, MISS);
    if !is_searched(vec3(x, y, z)) {
        return found;
    }
    let point = bitcast<Point>(vec3(x, y, z));
    let is_inside = is_in_area(table, point);
    let edge = nearest_segment(table, 0u, point, limit);
    if edge.segment != MISS {
        found.x = narrow(sqrt(edge.squared));
    }
    // On the boundary it is +0, whatever the side.
    if is_inside && (edge.segment == MISS || edge.squared > 0.0) {
        found.x |= SIGN;
    }
    if shelf[table + 2u] == 0u {
        return found;
    }
    if is_inside {
        found.y = holder(table, point);
    }
    if found.y == MISS {
        let outline = nearest_segment(table, 2u, point, limit);
        if outline.segment != MISS {
            found.y = shelf[section(table, 4u) + outline.segment];
        }
    }
    return found;
}
