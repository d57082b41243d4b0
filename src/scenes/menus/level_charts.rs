//! The level-up screen's bar, radar and scatter charts. Green is the current value, amber the gain from pending points.

use crate::content::Stat;
use crate::scenes::Game;
use crate::sim::{Enhancement, Enhancements, Hero, StatBlock};
use crate::ui::{Color, Font, Rect, Tint, UiBuilder, format_compact};
use glam::{Vec2, vec2};

const GRID_COLOR: Color = Color::from_hex(0x25593f);
const AXIS_FONT: Font = Font { advance: 7.0, color: Color::from_hex(0x6aac7c), ..Font::TERMINAL };
const AXES: [(Enhancement, &str, Color); 4] = [
    (Enhancement::Life, "level.life", Color::LIFE),
    (Enhancement::Mana, "level.mana", Color::MANA),
    (Enhancement::Shield, "level.shield_short", Color::SHIELD),
    (Enhancement::Damage, "level.damage", Color::ORANGE),
];

/// The value on each axis. Damage is the maximum hit of any skill.
fn compute_axis_values(game: &Game, hero: &Hero) -> [f32; 4] {
    let (content, stat_block) = (&game.content, hero.compute_stat_block(&game.content));
    let max_hits = hero
        .get_known_skills(content)
        .into_iter()
        .filter_map(|skill| stat_block.compute_damage_range(content, skill))
        .map(|(_, high)| high);
    let [life, mana, shield] =
        [Stat::Life, Stat::Mana, Stat::Shield].map(|stat| stat_block.compute_stat(content, stat));
    [life, mana, shield, max_hits.fold(0.0, f32::max)]
}

pub fn draw_charts<B: Copy + PartialEq>(game: &Game, ui: &mut UiBuilder<B>, planned: &Hero, mut area: Rect) {
    let (current, next) = (compute_axis_values(game, game.hero()), compute_axis_values(game, planned));
    // An axis's maximum is its value if every point had been spent on it.
    let max: [f32; 4] = std::array::from_fn(|axis| {
        let mut specialist = Hero { enhancements: Enhancements::default(), ..planned.clone() };
        specialist.spend_enhancement_points(AXES[axis].0, specialist.level).ok();
        compute_axis_values(game, &specialist)[axis].max(next[axis]).max(1.0)
    });
    let fractions = [current, next].map(|values| std::array::from_fn(|axis| values[axis] / max[axis]));
    let mut top = area.cut_top(290.0);
    area.cut_top(12.0);
    let rect = draw_chart_frame(ui, top.cut_left(280.0), game.get_text("level.bars"));
    draw_bar_chart(game, ui, rect, fractions, next);
    let rect = draw_chart_frame(ui, top.cut_right(308.0), game.get_text("level.radar"));
    draw_radar_chart(game, ui, rect, fractions);
    let rect = draw_chart_frame(ui, area, game.get_text("level.scatter"));
    draw_scatter_plot(game, ui, rect, planned);
}

fn draw_chart_frame<B: Copy + PartialEq>(ui: &mut UiBuilder<B>, rect: Rect, title: &str) -> Rect {
    ui.draw_terminal(rect);
    let mut area = rect.inset_xy(14.0, 9.0);
    ui.draw_label(area.cut_top(22.0), title, Font::TERMINAL);
    area
}

fn draw_bar_chart<B: Copy + PartialEq>(
    game: &Game,
    ui: &mut UiBuilder<B>,
    area: Rect,
    [current, next]: [[f32; 4]; 2],
    values: [f32; 4],
) {
    for (axis, mut column) in area.split_columns(4, 6.0).enumerate() {
        ui.draw_label(column.cut_bottom(20.0), game.get_text(AXES[axis].1), AXIS_FONT.centered());
        ui.draw_label(column.cut_top(24.0), &format_compact(values[axis]), Font::TERMINAL.centered());
        let track = column.inset_xy(10.0, 0.0);
        for (fraction, color) in
            [(1.0, GRID_COLOR.with_opacity(0.4)), (next[axis], Color::AMBER), (current[axis], AXES[axis].2)]
        {
            ui.fill_rect({ track }.cut_bottom(track.h * fraction), color);
        }
        for gap in track.iter_rows(2.0, 6.0).take_while(|gap| gap.y < track.bottom()) {
            ui.fill_rect(gap, Color::SCREEN);
        }
    }
}

fn draw_radar_chart<B: Copy + PartialEq>(
    game: &Game,
    ui: &mut UiBuilder<B>,
    area: Rect,
    [current, next]: [[f32; 4]; 2],
) {
    const DIRECTIONS: [Vec2; 4] = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X];
    let (center, radius) = (area.center(), 88.0);
    let corners = |fractions: [f32; 4]| -> [Vec2; 4] {
        std::array::from_fn(|axis| center + DIRECTIONS[axis] * radius * fractions[axis])
    };
    let outline = |ui: &mut UiBuilder<B>, fractions: [f32; 4], width: f32, color: Color| {
        let corners = corners(fractions);
        (0..4).for_each(|side| ui.draw_line(corners[side], corners[(side + 1) % 4], width, color));
    };
    (1..=3).for_each(|ring| outline(ui, [ring as f32 / 3.0; 4], 1.0, GRID_COLOR));
    for (direction, (_, key, _)) in DIRECTIONS.into_iter().zip(AXES) {
        ui.draw_line(center, center + direction * radius, 1.0, GRID_COLOR);
        ui.draw_caption(center + direction * (vec2(27.0, 13.0) + radius), game.get_text(key), AXIS_FONT);
    }
    for (fractions, color) in
        [(next, Color::AMBER), (current, Color::GREEN)].into_iter().skip(usize::from(current == next))
    {
        ui.draw_polygon(corners(fractions), color.with_opacity(0.25));
        outline(ui, fractions, 2.0, color);
    }
}

fn draw_scatter_plot<B: Copy + PartialEq>(game: &Game, ui: &mut UiBuilder<B>, mut area: Rect, planned: &Hero) {
    let content = &game.content;
    let (before, after) =
        (game.state().world.get_hero_stat_block(game.local_player()), planned.compute_stat_block(content));
    let point = |stat_block: &StatBlock, skill| {
        stat_block
            .compute_damage_range(content, skill)
            .map(|(low, high)| vec2(stat_block.compute_mana_cost(&content.skills[skill]), (low + high) / 2.0))
    };
    let points: Vec<_> = planned
        .get_known_skills(content)
        .into_iter()
        .filter_map(|skill| Some((skill, point(before, skill)?, point(&after, skill)?)))
        .collect();
    let max = (points.iter().fold(Vec2::ONE, |max, &(_, _, new)| max.max(new)) * 1.25 / 4.0).ceil() * 4.0;
    let (labels, footer) = (area.cut_left(52.0), area.cut_bottom(20.0));
    let plot = area.inset_xy(20.0, 10.0);
    let to_screen = |value: Vec2| vec2(plot.x, plot.bottom()) + value / max * vec2(plot.w, -plot.h);
    for value in (0..=4).map(|step| max * step as f32 / 4.0) {
        let position = to_screen(value);
        ui.fill_rect(Rect::new(plot.x, position.y, plot.w, 1.0), GRID_COLOR.with_opacity(0.6));
        ui.fill_rect(Rect::new(position.x, plot.y, 1.0, plot.h), GRID_COLOR.with_opacity(0.6));
        ui.draw_label(
            Rect { y: position.y - 8.0, h: 16.0, ..labels },
            &format_compact(value.y),
            AXIS_FONT.right_aligned(),
        );
        ui.draw_caption(vec2(position.x, footer.center().y), &format_compact(value.x), AXIS_FONT);
    }
    for (skill, old, new) in points {
        if new.y > old.y {
            ui.draw_line(to_screen(old), to_screen(new), 2.0, Color::AMBER);
            ui.fill_rect(Rect::from_center(to_screen(old), 6.0, 6.0), Color::GREEN);
        }
        ui.draw_icon_slot(content.skills[skill].icon, Rect::from_center(to_screen(new), 36.0, 36.0), Tint::Normal);
    }
}
