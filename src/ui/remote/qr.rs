//! A QR code in half blocks, black on white whatever the theme.

use qrcode::{Color as Module, EcLevel, QrCode};
use ratatui::style::{Color, Style};
use wych_widgets::text::Styled;

/// Modules of white around it. Half of the standard's, so that it fits a terminal of 24 rows.
const MARGIN: usize = 2;

pub fn lines(text: &str) -> Vec<Styled> {
    let Ok(code) = QrCode::with_error_correction_level(text, EcLevel::L) else { return Vec::new() };
    let inside = |at: usize| at.checked_sub(MARGIN).filter(|at| *at < code.width());
    let is_dark = |x, y| inside(x).zip(inside(y)).is_some_and(|at| code[at] == Module::Dark);
    let style = Style::new().fg(Color::Indexed(231)).bg(Color::Indexed(16));
    let side = code.width() + 2 * MARGIN;
    let line = |y| {
        let cell = |x| {
            ['█', '▀', '▄', ' '][usize::from(is_dark(x, y)) * 2 + usize::from(is_dark(x, y + 1))]
        };
        Styled::new(&(0..side).map(cell).collect::<String>(), style)
    };
    (0..side).step_by(2).map(line).collect()
}
