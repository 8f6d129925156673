//! Where each node, pin and wire is on the screen in this frame.

use std::collections::HashMap;

use eframe::egui::emath::TSTransform;
use eframe::egui::{Pos2, Rect, pos2, vec2};
use pcg_engine::PinKind;

use crate::document::{
    self, Frame, NODE_WIDTH, PIN_PITCH, Pin, TITLE_HEIGHT, View, Wire, kinds_fit,
};

/// How near, in points, the pointer must be.
const WIRE_REACH: f32 = 4.0;
const SOCKET_REACH: f32 = 18.0;

pub struct Layout<'a> {
    pub nodes: Vec<Node<'a>>,
    pub wires: Vec<Link<'a>>,
    pub frames: Vec<(&'a Frame, Rect)>,
    pub zoom: f32,
}

pub struct Node<'a> {
    pub of: &'a document::Node,
    pub rect: Rect,
    pub sockets: Vec<Socket>,
}

#[derive(Clone)]
pub struct Socket {
    pub pin: Pin,
    pub kind: PinKind,
    pub is_output: bool,
    pub centre: Pos2,
}

pub struct Link<'a> {
    pub wire: &'a Wire,
    pub kind: PinKind,
    pub path: Vec<Pos2>,
}

/// Before the zoom.
pub fn node_rect(view: &View, node: &document::Node) -> Rect {
    Rect::from_min_size(
        view.sheet.layout.position(&node.id).to_array().into(),
        node.size().to_array().into(),
    )
}

pub fn frame_rect(frame: &Frame) -> Rect {
    Rect::from_min_size(frame.at.into(), frame.size.into())
}

impl<'a> Layout<'a> {
    pub fn new(view: &'a View, to_screen: TSTransform) -> Self {
        let node = |of: &'a document::Node| {
            let rect = node_rect(view, of);
            let sides = [(false, &of.inputs, 0.0), (true, &of.outputs, NODE_WIDTH)];
            let sockets = sides.into_iter().flat_map(|(is_output, sockets, x)| {
                sockets.iter().enumerate().map(move |(row, socket)| Socket {
                    pin: socket.pin.clone(),
                    kind: socket.kind,
                    is_output,
                    centre: to_screen
                        * (rect.min + vec2(x, TITLE_HEIGHT + (row as f32 + 0.6) * PIN_PITCH)),
                })
            });
            Node { of, rect: to_screen * rect, sockets: sockets.collect() }
        };
        let nodes: Vec<_> = view.nodes.iter().map(node).collect();
        let sockets = nodes.iter().flat_map(|node| node.sockets.iter().map(move |it| (node, it)));
        let sockets: HashMap<_, _> = sockets.map(|it| ((&it.1.pin, it.1.is_output), it)).collect();
        let zoom = to_screen.scaling;
        let wires = view.sheet.wires.iter().filter_map(|wire @ Wire { from, to }| {
            let ((_, start), (target, end)) =
                (sockets.get(&(from, true))?, sockets.get(&(to, false))?);
            let path = match end.centre.x < start.centre.x - NODE_WIDTH * zoom {
                true => detour(start.centre, end.centre, target.rect.top() - 8.0 * zoom, zoom),
                false => curve(start.centre, end.centre, zoom),
            };
            Some(Link { wire, kind: start.kind, path })
        });
        let frames = view.sheet.layout.frames.iter().map(|it| (it, to_screen * frame_rect(it)));
        Self { wires: wires.collect(), frames: frames.collect(), nodes, zoom }
    }

    pub fn wire_at(&self, at: Pos2) -> Option<&'a Wire> {
        self.wire_within(at, WIRE_REACH)
    }

    /// The nearest wire in reach.
    pub fn wire_within(&self, at: Pos2, reach: f32) -> Option<&'a Wire> {
        let distance = |link: &Link| {
            let distances = link.path.windows(2).map(|ends| {
                let span = ends[1] - ends[0];
                let along = ((at - ends[0]).dot(span) / span.length_sq().max(1e-6)).clamp(0.0, 1.0);
                at.distance(ends[0] + span * along)
            });
            distances.fold(f32::INFINITY, f32::min)
        };
        nearest(self.wires.iter().map(|link| (distance(link), link.wire)), reach)
    }

    /// Where a wire from a socket would end: at the nearest in reach on the other side, or else at the
    /// first that fits on the node under the pointer.
    pub fn end_for(&self, start: &Socket, at: Pos2) -> Option<&Socket> {
        let is_across = |socket: &&Socket| socket.is_output != start.is_output;
        let sockets = self.nodes.iter().flat_map(|node| &node.sockets).filter(is_across);
        nearest(sockets.map(|socket| (socket.centre.distance(at), socket)), SOCKET_REACH).or_else(
            || {
                let node = self.node_at(at).filter(|node| node.of.id != start.pin.node)?;
                node.sockets.iter().filter(is_across).find(|it| kinds_fit(it.kind, start.kind))
            },
        )
    }

    pub fn node_at(&self, at: Pos2) -> Option<&Node<'a>> {
        self.nodes.iter().rfind(|node| node.rect.expand(8.0 * self.zoom).contains(at))
    }
}

fn nearest<T>(distances: impl Iterator<Item = (f32, T)>, reach: f32) -> Option<T> {
    Some(distances.filter(|it| it.0 <= reach).min_by(|a, b| a.0.total_cmp(&b.0))?.1)
}

fn bezier(points: [Pos2; 4], steps: usize) -> impl Iterator<Item = Pos2> {
    (0..=steps).map(move |step| {
        let share = step as f32 / steps as f32;
        let [a, b, c] = [0, 1, 2].map(|first| points[first].lerp(points[first + 1], share));
        a.lerp(b, share).lerp(b.lerp(c, share), share)
    })
}

/// From an output to an input, level at both ends.
pub fn curve(start: Pos2, end: Pos2, zoom: f32) -> Vec<Pos2> {
    let pull = vec2(((end.x - start.x).abs() * 0.5).clamp(18.0 * zoom, 90.0 * zoom), 0.0);
    bezier([start, start + pull, end - pull, end], 20).collect()
}

/// A wire that runs back to the left, along a lane at this height, clear of the nodes below it.
fn detour(start: Pos2, end: Pos2, lane: f32, zoom: f32) -> Vec<Pos2> {
    let pull = vec2(26.0 * zoom, 0.0);
    let [enter, leave] = [start, end].map(|it| pos2(it.x, lane));
    let out = bezier([start, start + pull, enter + pull, enter], 14);
    out.chain(bezier([leave, leave - pull, end - pull, end], 14)).collect()
}
