//! The analyses' charts. A point's name is its tooltip, which the page shows as plain text.

use charming::Chart;
use charming::component::{Axis, DataZoom, DataZoomType, FilterMode, Grid};
use charming::datatype::{CompositeValue, DataPoint, DataPointItem};
use charming::element::{LineStyle, LineStyleType, Tooltip};
use charming::series::{Bar, Line, Scatter};

use super::look::Look;
use super::scale::Scale;
use super::words::{link, score_words, shortened};
use crate::analysis::blocks::{LegendKey, Link, Plot};
use crate::analysis::subset::{Accuracy, Tally};
use crate::format::counted;

pub struct Point {
    /// A position, on a scale of names.
    pub x: f64,
    pub y: f64,
    pub tip: String,
    pub link: Option<Link>,
}

impl Point {
    /// As high as its accuracy. It leads to all of its questions.
    pub fn score(x: f64, name: &str, score: &Accuracy) -> Option<Self> {
        Some(Self {
            x,
            y: score.accuracy?,
            tip: format!("{name}\n{}", score_words(score)),
            link: link(&score.questions),
        })
    }

    /// As high as its number of questions.
    pub fn count(position: usize, name: &str, tally: &Tally) -> Self {
        Self {
            x: position as f64,
            y: tally.count.into(),
            tip: format!("{name}\n{}", counted(tally.count, "question")),
            link: link(tally),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Mark {
    Bars,
    StackedBars,
    Line,
    /// A dashed line without points.
    Guide,
    /// Of this size in pixels.
    Dots(f64),
}

impl Mark {
    fn is_bar(self) -> bool {
        matches!(self, Self::Bars | Self::StackedBars)
    }
}

struct Series {
    name: String,
    mark: Mark,
    look: Look,
    points: Vec<Point>,
}

pub struct Figure {
    label: String,
    scales: [Scale; 2],
    /// The bars lie, and their names read downwards.
    is_turned: bool,
    size: &'static str,
    series: Vec<Series>,
}

impl Figure {
    /// Half as wide as a large page.
    pub fn new(label: impl Into<String>, x: Scale, y: Scale) -> Self {
        Self {
            label: label.into(),
            scales: [x, y],
            is_turned: false,
            size: "half",
            series: Vec::new(),
        }
    }

    pub fn turned(mut self) -> Self {
        self.is_turned = true;
        self
    }

    pub fn sized(mut self, size: &'static str) -> Self {
        self.size = size;
        self
    }

    /// A series without a name stays out of the legend.
    pub fn add(
        &mut self,
        name: impl Into<String>,
        mark: Mark,
        look: Look,
        points: impl IntoIterator<Item = Point>,
    ) {
        self.series.push(Series {
            name: name.into(),
            mark,
            look,
            points: points.into_iter().collect(),
        });
    }

    pub fn plot(self) -> Plot {
        let [x, y] = &self.scales;
        let (across, up) = if self.is_turned { (y, x) } else { (x, y) };
        let margin = |scale: &Scale, titled| match scale {
            Scale::Percent(_) | Scale::Amount(_) => titled,
            Scale::Names(_) => 12,
            Scale::Free(..) => 0,
        };
        let is_free = matches!(x, Scale::Free(..));
        let side = if is_free { 0 } else { 20 };
        let grid = Grid::new().left(side).right(side);
        let grid = grid.top(margin(up, 30)).bottom(margin(across, 30));
        let mut chart = Chart::new()
            .animation_duration(300.0)
            .tooltip(Tooltip::new())
            .grid(grid.contain_label(!is_free))
            .x_axis(across.axis(false))
            .y_axis(self.fitted(up.axis(true)));
        if is_free {
            let zoom = |id: &str| {
                let zoom = DataZoom::new().id(id).type_(DataZoomType::Inside);
                zoom.filter_mode(FilterMode::None).min_span(1)
            };
            chart = chart.data_zoom(zoom("x").x_axis_index(0));
            chart = chart.data_zoom(zoom("y").y_axis_index(0));
        }
        for series in &self.series {
            chart = self.draw(chart, series);
        }
        let shown = self
            .series
            .iter()
            .filter(|series| !series.points.is_empty());
        let legend = Vec::from_iter(shown.filter_map(Series::key));
        let links = |series: Series| series.points.into_iter().map(|point| point.link).collect();
        Plot {
            label: self.label,
            // Not charming's `Display`, which turns marked strings into code.
            option: serde_json::to_string(&chart).expect("a chart is plain data"),
            size: self.size.to_owned(),
            legend: if legend.len() > 1 { legend } else { Vec::new() },
            links: self.series.into_iter().map(links).collect(),
        }
    }

    /// A ladder's steps would be lost on the whole range. Bars still start at zero.
    fn fitted(&self, upright: Axis) -> Axis {
        match self.scales[1] {
            Scale::Amount(_) if !self.is_turned => upright.min_interval(1),
            Scale::Percent(_) if !self.is_turned => {
                let points = self.series.iter().flat_map(|series| &series.points);
                let (low, high) = points.fold((1.0, 0.0), |(low, high): (f64, f64), point| {
                    (low.min(point.y), high.max(point.y))
                });
                let has_bars = self.series.iter().any(|series| series.mark.is_bar());
                let low = if has_bars {
                    0.0
                } else {
                    (low * 10.0 - 0.2).floor()
                };
                let high = (high * 10.0 + 0.2).ceil();
                upright.min(low.max(0.0) * 10.0).max(high.min(10.0) * 10.0)
            }
            _ => upright,
        }
    }

    fn draw(&self, chart: Chart, series: &Series) -> Chart {
        let Series { look, mark, .. } = series;
        let datum = |point: &Point| {
            let mut place = vec![self.scales[0].place(point.x), self.scales[1].place(point.y)];
            if self.is_turned {
                place.reverse();
            }
            DataPoint::from(DataPointItem::new(CompositeValue::from(place)).name(&point.tip))
        };
        let data = Vec::from_iter(series.points.iter().map(datum));
        let stroke = LineStyle::new().color(look.paint().as_str());
        match *mark {
            Mark::Bars => chart.series(
                Bar::new()
                    .item_style(look.style())
                    .bar_gap("15%")
                    .data(data),
            ),
            Mark::StackedBars => {
                chart.series(Bar::new().item_style(look.style()).stack("all").data(data))
            }
            Mark::Line => {
                let line = Line::new().symbol(look.symbol()).symbol_size(9.0);
                chart.series(
                    line.item_style(look.style())
                        .line_style(stroke.width(1.5))
                        .data(data),
                )
            }
            Mark::Guide => {
                let dashed = stroke.width(1).type_(LineStyleType::Dashed);
                chart.series(
                    Line::new()
                        .show_symbol(false)
                        .silent(true)
                        .line_style(dashed)
                        .data(data),
                )
            }
            Mark::Dots(size) => {
                let dots = Scatter::new().symbol(look.symbol()).symbol_size(size);
                chart.series(dots.item_style(look.style()).data(data))
            }
        }
    }
}

impl Series {
    fn key(&self) -> Option<LegendKey> {
        (!self.name.is_empty()).then(|| LegendKey {
            name: shortened(&self.name, 100),
            class: self.look.class(self.mark.is_bar()),
        })
    }
}
