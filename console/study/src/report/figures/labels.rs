//! Finding room for the names of a plot's dots, so that none covers a dot or another name.

pub(super) type Pixel = (i32, i32);

/// Between the edge of a dot and its name: right beside it, and then at the end of a line.
const GAPS: [i32; 9] = [3, 14, 28, 44, 64, 90, 120, 160, 210];

/// To the right first, since that is where people look for a name.
const DIRECTIONS: [Pixel; 8] = [
    (1, 0),
    (-1, 0),
    (0, -1),
    (0, 1),
    (1, -1),
    (-1, -1),
    (1, 1),
    (-1, 1),
];

/// The room that a name leaves to what is beside it, so that it is nearest to its own dot.
const CLEARANCE: i32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub left: i32,
    pub top: i32,
    pub right: i32,
    pub bottom: i32,
}

#[derive(Clone, Copy)]
pub(super) struct Dot {
    pub centre: Pixel,
    pub radius: i32,
}

pub(super) struct Place {
    pub bounds: Bounds,
    /// From the dot's edge to a name that is not right beside it.
    pub leader: Option<[Pixel; 2]>,
    /// 1 if it lies to the right of its dot, -1 if to the left, and 0 if above or below.
    pub across: i32,
}

pub(super) struct Labels {
    plot: Bounds,
    dots: Vec<Dot>,
    names: Vec<Bounds>,
    /// The pixels of the lines, which no name may cover.
    lines: Vec<Pixel>,
}

impl Labels {
    pub fn new(plot: Bounds, dots: Vec<Dot>) -> Self {
        Self {
            plot,
            dots,
            names: Vec::new(),
            lines: Vec::new(),
        }
    }

    pub fn keep_clear(&mut self, text: Bounds) {
        self.names.push(text);
    }

    pub fn avoid_line(&mut self, line: [Pixel; 2]) {
        self.lines.extend(pixels_of(line));
    }

    /// Takes a free place of this `size` right beside `dot`.
    pub fn place_beside(&mut self, dot: Dot, size: Pixel) -> Option<Place> {
        // It could as well be the name of another dot that overlaps this one.
        let is_close = |other: &&Dot| dot.bounds().widened(-1, -1).holds(other.centre);
        if self.dots.iter().filter(is_close).count() > 1 {
            return None;
        }
        let sides = DIRECTIONS[..2].iter();
        self.take(dot, sides.map(|&side| Place::at(dot, side, GAPS[0], size)))
    }

    /// Takes the nearest free place, with a line to it if need be.
    pub fn place_near(&mut self, dot: Dot, size: Pixel) -> Option<Place> {
        let around = |gap| DIRECTIONS.map(|direction| Place::at(dot, direction, gap, size));
        let further = GAPS[1..].iter().copied().flat_map(around);
        self.place_beside(dot, size)
            .or_else(|| self.take(dot, further))
    }

    fn take(&mut self, dot: Dot, mut places: impl Iterator<Item = Place>) -> Option<Place> {
        let place = places.find(|place| self.is_free(place, dot))?;
        self.keep_clear(place.bounds);
        self.lines
            .extend(place.leader.into_iter().flat_map(pixels_of));
        Some(place)
    }

    fn is_free(&self, Place { bounds, leader, .. }: &Place, own: Dot) -> bool {
        let room = bounds.widened(CLEARANCE, 0);
        let mut other_dots = self.dots.iter().filter(|dot| dot.centre != own.centre);
        let mut leader = leader.iter().copied().flat_map(pixels_of);
        self.plot.holds((bounds.left, bounds.top))
            && self.plot.holds((bounds.right, bounds.bottom))
            && !other_dots.any(|dot| dot.bounds().meets(&room))
            && !self.names.iter().any(|name| name.meets(&room))
            && !self.lines.iter().any(|&pixel| bounds.holds(pixel))
            && !leader.any(|pixel| self.names.iter().any(|name| name.holds(pixel)))
    }
}

impl Place {
    fn at(dot: Dot, (across, down): Pixel, gap: i32, (width, height): Pixel) -> Self {
        let slant = f64::from(across).hypot(down.into());
        let out = |distance: i32| {
            let step = (f64::from(distance) / slant).round() as i32;
            (dot.centre.0 + across * step, dot.centre.1 + down * step)
        };
        // The name's side or corner that faces the dot is here.
        let (x, y) = out(dot.radius + gap);
        let left = x + (across - 1) * width / 2;
        let top = y + (down - 1) * height / 2;
        Self {
            bounds: Bounds {
                left,
                top,
                right: left + width,
                bottom: top + height,
            },
            leader: (gap > GAPS[0]).then(|| [out(dot.radius), out(dot.radius + gap - 2)]),
            across,
        }
    }
}

impl Dot {
    fn bounds(&self) -> Bounds {
        let (x, y) = self.centre;
        let point = Bounds {
            left: x,
            top: y,
            right: x,
            bottom: y,
        };
        point.widened(self.radius, self.radius)
    }
}

impl Bounds {
    fn widened(self, across: i32, down: i32) -> Self {
        Self {
            left: self.left - across,
            top: self.top - down,
            right: self.right + across,
            bottom: self.bottom + down,
        }
    }

    fn holds(&self, (x, y): Pixel) -> bool {
        (self.left..=self.right).contains(&x) && (self.top..=self.bottom).contains(&y)
    }

    fn meets(&self, other: &Self) -> bool {
        self.left < other.right
            && other.left < self.right
            && self.top < other.bottom
            && other.top < self.bottom
    }
}

fn pixels_of([from, to]: [Pixel; 2]) -> impl Iterator<Item = Pixel> {
    let (across, down) = (to.0 - from.0, to.1 - from.1);
    let steps = across.abs().max(down.abs()).max(1);
    (0..=steps).map(move |step| (from.0 + across * step / steps, from.1 + down * step / steps))
}

#[test]
fn no_name_covers_a_dot_or_another_name() {
    let plot = Bounds {
        left: 0,
        top: 0,
        right: 800,
        bottom: 400,
    };
    let mut random = fastrand::Rng::with_seed(1);
    let dots = Vec::from_iter((0..60).map(|_| Dot {
        centre: (random.i32(0..300), random.i32(0..150)),
        radius: 5,
    }));
    let mut labels = Labels::new(plot, dots.clone());
    let places = dots
        .iter()
        .filter_map(|&dot| labels.place_near(dot, (70, 14)));
    let names = Vec::from_iter(places.map(|place| place.bounds));

    assert!(names.len() > 10, "{}", names.len());
    for (index, name) in names.iter().enumerate() {
        assert!(plot.holds((name.left, name.top)));
        assert!(!dots.iter().any(|dot| dot.bounds().meets(name)));
        assert!(!names[..index].iter().any(|other| other.meets(name)));
    }
}
