"""Identifies the forms of a page that could be a gate, such as an age check, a consent dialog or a CAPTCHA."""

from selectolax.lexbor import LexborNode
from xxhash import xxh32_intdigest

from titlecrawl.core.html.nodes import get_attribute

# A form with one of these is for a message, a subscription, an upload or a search.
_NON_GATE_CONTROLS = (
    "textarea:not([name*=captcha i]), input[type=email i], input[type=file i], input[type=search i], input[name=q]"
)
_VISIBLE_CONTROLS = "input:not([type=hidden i]), select, button"


def compute_gate_form_hash(forms: list[LexborNode]) -> int:
    """Return a hash of the visible controls of each POST form in `forms` that could be a gate, or 0 if none could."""
    control_names = [
        f"{control.tag} {get_attribute(control, 'name')}"
        for form in forms
        if get_attribute(form, "method").lower() == "post" and not form.css_first(_NON_GATE_CONTROLS)
        for control in form.css(_VISIBLE_CONTROLS)
    ]
    return xxh32_intdigest("\n".join(sorted(set(control_names))).encode(errors="replace")) + 1 if control_names else 0
