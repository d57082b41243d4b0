//! The action bar at the bottom of the HUD: life, mana, hotbar, experience, statuses and minions.

use super::{GAUGE_FONT, HudButton, Occlusion, vessels};
use crate::content::{Delivery, Id, ImageId, Skill, Stat, Ticks};
use crate::scenes::{Game, tooltips};
use crate::sim::HOTBAR_SLOTS;
use crate::ui::{
    Action, Align, Color, Font, Paint, Paragraph, Rect, Skin, Tint, UiBuilder, format_compact, format_grouped,
};
use glam::vec2;

/// The size of the console between the two vessels.
const WIDTH: f32 = 640.0;
const HEIGHT: f32 = 94.0;
/// The distance from each end of the console to the center of its vessel.
const VESSEL_OFFSET: f32 = 34.0;
const SLOT_SIZE: f32 = 54.0;
/// The width of the panel on each side of the action bar.
const SIDE_PANEL_WIDTH: f32 = 166.0;

pub fn build_ui(game: &Game, ui: &mut UiBuilder<HudButton>, occlusion: &mut Occlusion) {
    let bar = Rect::new((ui.screen.w - WIDTH) / 2.0, ui.screen.h - HEIGHT, WIDTH, HEIGHT);
    occlusion.draw_solid_panel(ui, |ui| draw_console(game, ui, bar));
    let (content, world) = (&game.content, &game.state().world);
    let (hero, mana) = (game.hero_actor(), world.hero_states[game.local_player()].mana);
    let [life_vessel, mana_vessel] = [
        (bar.x - VESSEL_OFFSET, hero.life, hero.max_life, Color::LIFE),
        (bar.right() + VESSEL_OFFSET, mana, world.compute_stat(content, hero, Stat::Mana), Color::MANA),
    ]
    .map(|(x, current, max, color)| vessels::draw_vessel(ui, vec2(x, bar.bottom()), current, max, color));
    occlusion.panels.extend([life_vessel, mana_vessel]);
    occlusion.draw_panel(ui, |ui| super::indicators::build_ui(game, ui, bar));

    let mut left = Rect::new(8.0, 0.0, life_vessel.x - 10.0, bar.bottom() - 6.0);
    let mut right = Rect::new(ui.screen.w - SIDE_PANEL_WIDTH - 8.0, 0.0, SIDE_PANEL_WIDTH, left.h);
    let is_wide = left.w >= SIDE_PANEL_WIDTH;
    // Where a scaled-up bar leaves no space for side panels, two shortcuts are stacked and the rest moves up.
    let shortcuts: Vec<_> = match is_wide {
        true => left.cut_bottom(56.0).cut_bottom(52.0).cut_left(SIDE_PANEL_WIDTH).split_columns(4, 3.0).collect(),
        false => left.cut_bottom(106.0).cut_left(40.0).iter_rows(52.0, 2.0).take(2).collect(),
    };
    if !is_wide {
        right.h = mana_vessel.y;
    }
    occlusion.draw_panel(ui, |ui| draw_shortcuts(game, ui, shortcuts));
    occlusion.draw_panel(ui, |ui| draw_summon_panels(game, ui, &mut right));
    occlusion.draw_solid_panel(ui, |ui| draw_status_icons(game, ui, if is_wide { left } else { right }));
}

fn draw_console(game: &Game, ui: &mut UiBuilder<HudButton>, bar: Rect) {
    // Its bottom edge is off the screen, and its sides are behind the vessels.
    let frame = Rect { h: bar.h + 12.0, ..bar.inset_xy(-12.0, 0.0) };
    ui.draw_skin(Skin::Console, frame, Paint::BRASS);
    ui.click_blockers.push(frame);
    let mut area = bar.inset_xy(34.0, 0.0);
    area.cut_top(14.0);
    let mut gauges = area.cut_top(16.0);
    draw_shield_bar(game, ui, gauges.cut_left(118.0).cut_left(110.0));
    draw_paste_bar(game, ui, gauges.cut_right(178.0).cut_right(170.0));
    draw_experience_bar(game, ui, gauges);
    area.cut_top(6.0);
    draw_slots(game, ui, area.cut_top(SLOT_SIZE));
}

fn draw_slots(game: &Game, ui: &mut UiBuilder<HudButton>, mut row: Rect) {
    let potions = &game.content.rules.potions;
    for (action, item, rect) in [
        (Action::LifePotion, potions.life, row.cut_left(SLOT_SIZE)),
        (Action::ManaPotion, potions.mana, row.cut_right(SLOT_SIZE)),
    ] {
        let count = game.hero().count_item(&game.content, item);
        let cooldown_fraction =
            game.hero_state().get_remaining_potion_cooldown().progress_between(Ticks::ZERO, potions.cooldown);
        let action_slot = ActionSlot {
            icon: game.content.items[item].icon,
            action,
            is_usable: count > 0,
            cooldown_fraction,
            badge: (count.to_string(), Color::WHITE),
        };
        action_slot.draw(game, ui, HudButton::Action(action), rect, || tooltips::describe_item(game, item));
    }
    row = row.inset_xy(22.0, 0.0);
    let (blink, rect) = (game.content.rules.blink, row.cut_right(SLOT_SIZE));
    let build_tooltip =
        || tooltips::describe_skill(game, game.state().world.get_hero_stat_block(game.local_player()), blink);
    ActionSlot::from_skill(game, Some(blink), Action::Blink).draw(
        game,
        ui,
        HudButton::Tooltip(usize::MAX),
        rect,
        build_tooltip,
    );
    for (slot, rect) in
        row.cut_left(HOTBAR_SLOTS as f32 * (SLOT_SIZE + 4.0) - 4.0).split_columns(HOTBAR_SLOTS, 4.0).enumerate()
    {
        let skill = game.hero().hotbar[slot];
        ActionSlot::from_skill(game, skill, Action::Slot(slot)).draw(
            game,
            ui,
            HudButton::HotbarSlot(slot),
            rect,
            || tooltips::describe_hotbar_slot(game, skill),
        );
    }
}

/// A skill or potion slot of the action bar.
struct ActionSlot {
    icon: Option<ImageId>,
    action: Action,
    is_usable: bool,
    /// The remaining fraction of the cooldown.
    cooldown_fraction: f32,
    badge: (String, Color),
}

impl ActionSlot {
    fn from_skill(game: &Game, id: Option<Id<Skill>>, action: Action) -> Self {
        let (content, world) = (&game.content, &game.state().world);
        let cost =
            id.map_or(0.0, |id| world.get_hero_stat_block(game.local_player()).compute_mana_cost(&content.skills[id]));
        let cooldown_fraction = id.map_or(0.0, |id| {
            world.hero_states[game.local_player()]
                .get_remaining_cooldown(id)
                .progress_between(Ticks::ZERO, world.get_cooldown(content, game.local_player().index(), id))
        });
        let is_usable = world.can_pay_mana(game.local_player(), cost);
        let badge = (
            if cost > 0.0 { format_compact(cost) } else { String::new() },
            if is_usable { Color::EXPERIENCE } else { Color::RED },
        );
        Self {
            icon: id.and_then(|id| content.skills[id].icon.or(game.get_image("skills"))),
            action,
            is_usable,
            cooldown_fraction,
            badge,
        }
    }

    fn draw(
        self,
        game: &Game,
        ui: &mut UiBuilder<HudButton>,
        button: HudButton,
        rect: Rect,
        build_tooltip: impl FnOnce() -> Vec<Paragraph>,
    ) {
        let widget = ui.add_widget(button, rect, true);
        let is_held = self.icon.is_some() && self.action != Action::Slot(0) && game.controls.is_held(self.action);
        let paint = match () {
            _ if widget.pressed || is_held => Paint { face: Color::WELL.lerp(Color::BRASS, 0.35), trim: Color::GOLD },
            _ if widget.highlighted => Paint { face: Color::RAISED, trim: Color::GOLD },
            _ if self.is_usable && self.icon.is_some() => {
                Paint { face: Color::WELL, trim: Color::BRASS.scale_brightness(0.8) }
            }
            _ => Paint { face: Color::WELL, trim: Color::BORDER },
        };
        ui.draw_skin(Skin::Slot, rect, paint);
        let mut well = rect.inset(3.0);
        ui.draw_image(self.icon, well, if self.is_usable { Tint::Normal } else { Tint::Dark });
        ui.fill_rect(well.cut_bottom(well.h * self.cooldown_fraction), Color::BLACK.with_opacity(0.72));
        ui.draw_label(
            rect.inset_xy(5.0, 3.0).cut_top(14.0),
            &self.badge.0,
            GAUGE_FONT.right_aligned().with_color(self.badge.1),
        );
        ui.draw_keycap(rect.x - 1.0, rect.bottom() - 7.0, &game.get_binding_label(self.action));
        if widget.highlighted {
            ui.show_tooltip(rect, &build_tooltip());
        }
    }
}

fn draw_shield_bar(game: &Game, ui: &mut UiBuilder<HudButton>, rect: Rect) {
    let world = &game.state().world;
    let (current, max) = (
        world.hero_states[game.local_player()].shield,
        world.compute_stat(&game.content, game.hero_actor(), Stat::Shield),
    );
    ui.draw_progress_bar(rect, current / max, Color::SHIELD.scale_brightness(0.74));
    ui.draw_label(rect, &vessels::format_amount(current, max), GAUGE_FONT);
}

fn draw_paste_bar(game: &Game, ui: &mut UiBuilder<HudButton>, rect: Rect) {
    let (paste, price) = (game.hero().paste, game.content.rules.paste_per_node);
    if ui.add_widget(HudButton::Action(Action::PasteTree), rect, true).highlighted {
        ui.show_tooltip(
            rect,
            &[(
                game.format_text("hud.paste_explained", &[("key", &game.get_binding_label(Action::PasteTree))]),
                Font::SMALL,
            )],
        );
    }
    ui.draw_progress_bar(rect, paste as f32 / price as f32, Color::PASTE.lerp(Color::BLACK, 0.35));
    let current = if paste < 1_000_000 { format_grouped(paste) } else { format_compact(paste as f32) };
    ui.draw_label(
        rect,
        &game.format_text("hud.paste", &[("held", &current), ("price", &format_grouped(price))]),
        GAUGE_FONT,
    );
}

fn draw_experience_bar(game: &Game, ui: &mut UiBuilder<HudButton>, mut row: Rect) {
    let hero = game.hero();
    let cost = hero.get_next_level_cost(&game.content);
    if hero.count_unspent_enhancement_points() > 0 {
        let rect = row.cut_right(30.0).cut_right(26.0).centered(26.0, 24.0);
        let widget = ui.add_widget(HudButton::Action(Action::LevelUp), rect, true);
        let brightness = match () {
            _ if widget.pressed => 0.5,
            _ if widget.highlighted => 1.15,
            // In steps, so that few versions of the frame are cached.
            _ => 0.8 + ((ui.age * 5.0).sin() * 3.0).round() * 0.04,
        };
        ui.draw_skin(Skin::Button, rect, Paint { face: Color::GREEN.scale_brightness(brightness), ..Paint::BRASS });
        ui.draw_label(rect, "+", Font::HEADING.centered().with_color(Color::BLACK));
        if widget.highlighted {
            ui.show_tooltip(
                rect,
                &[(
                    game.format_text("level.points", &[("points", &hero.count_unspent_enhancement_points())]),
                    Font::SMALL,
                )],
            );
        }
    }
    let remaining_text =
        game.format_text("hud.to_go", &[("experience", &format_grouped(cost.saturating_sub(hero.experience)))]);
    ui.draw_progress_bar(row, hero.experience as f32 / cost as f32, Color::EXPERIENCE.scale_brightness(0.7));
    let mut labels = row.inset_xy(6.0, 0.0);
    let level_text = game.format_text("hud.level", &[("level", &hero.level)]);
    ui.draw_label(labels.cut_left(84.0), &level_text, Font { align: Align::Left, ..GAUGE_FONT });
    ui.draw_label(labels, &remaining_text, GAUGE_FONT.right_aligned());
}

/// Fills `area` in rows from its bottom right corner.
fn draw_status_icons(game: &Game, ui: &mut UiBuilder<HudButton>, area: Rect) {
    const MAX_ICONS: usize = 8;
    const STEP: glam::Vec2 = vec2(36.0, 38.0);
    let (world, column_count) = (&game.state().world, ((area.w / STEP.x) as usize).max(1));
    for (index, active) in game.hero_actor().statuses.iter().take(MAX_ICONS).enumerate() {
        let offset = vec2((index % column_count + 1) as f32, (index / column_count + 1) as f32) * STEP;
        let rect = Rect::new(area.right() - offset.x, area.bottom() - offset.y, 34.0, 34.0);
        let status = &game.content.statuses[active.status];
        ui.draw_icon_slot(status.icon, rect, Tint::Normal);
        let remaining_fraction = 1.0 - world.now.progress_between(active.start_tick, active.end_tick);
        ui.fill_rect(Rect::new(rect.x, rect.bottom() + 1.0, rect.w * remaining_fraction, 3.0), status.color.into());
        if active.stacks > 1 {
            ui.draw_label(rect.inset(2.0).cut_bottom(12.0), &active.stacks.to_string(), GAUGE_FONT.right_aligned());
        }
        if ui.add_widget(HudButton::Tooltip(index), rect, true).highlighted {
            ui.show_tooltip(rect, &tooltips::describe_status(game, active));
        }
    }
}

/// Draws the minion count and cooldown of each summon skill.
fn draw_summon_panels(game: &Game, ui: &mut UiBuilder<HudButton>, column: &mut Rect) {
    let (content, world) = (&game.content, &game.state().world);
    for id in game.hero().hotbar.into_iter().flatten() {
        let Delivery::Summon(summon) = &content.skills[id].delivery else { continue };
        let rect = column.cut_bottom(48.0).cut_bottom(46.0);
        ui.draw_box(rect);
        let mut rect = rect.inset(7.0);
        ui.draw_image(content.skills[id].icon, rect.cut_left(37.0).cut_left(32.0), Tint::Normal);
        ui.draw_label(
            rect.cut_top(17.0),
            &format!("{} / {}", world.iter_minions(game.local_player(), id).count(), summon.limit),
            Font::SMALL.bold(),
        );
        match world.hero_states[game.local_player()].get_remaining_cooldown(id) {
            Ticks::ZERO
                if !world.can_pay_mana(
                    game.local_player(),
                    world.get_hero_stat_block(game.local_player()).compute_mana_cost(&content.skills[id]),
                ) =>
            {
                ui.draw_progress_bar(rect, 0.0, Color::MANA);
                ui.draw_label(rect, game.get_text("hud.no_mana"), GAUGE_FONT);
            }
            Ticks::ZERO => {
                ui.draw_progress_bar(rect, 1.0, Color::GREEN.lerp(Color::BLACK, 0.3));
                ui.draw_label(rect, game.get_text("hud.ready"), GAUGE_FONT);
            }
            remaining => ui.draw_progress_bar(
                rect,
                1.0 - remaining
                    .progress_between(Ticks::ZERO, world.get_cooldown(content, game.local_player().index(), id)),
                Color::ORANGE,
            ),
        }
    }
}

fn draw_shortcuts(game: &Game, ui: &mut UiBuilder<HudButton>, rects: Vec<Rect>) {
    let buttons = [
        (Action::Inventory, "bag", "inventory.title"),
        (Action::Skills, "skills", "skills.title"),
        (Action::Journal, "journal", "journal.title"),
        (Action::TownPortal, "town_portal", "control.town_portal"),
    ];
    let buttons =
        buttons.into_iter().filter(|(action, ..)| *action != Action::TownPortal || game.state().run.is_none());
    for ((action, image, key), rect) in buttons.zip(rects) {
        if ui.add_tile(HudButton::Action(action), rect, Color::BRASS, true, false).highlighted {
            ui.show_tooltip(rect, &[(game.get_text(key).to_owned(), Font::SMALL)]);
        }
        ui.draw_image(
            game.get_image(image),
            Rect::from_center(rect.center() - vec2(0.0, 7.0), 32.0, 32.0),
            Tint::Normal,
        );
        ui.draw_label({ rect }.cut_bottom(20.0), &game.get_binding_label(action), GAUGE_FONT.with_color(Color::GOLD));
    }
}
