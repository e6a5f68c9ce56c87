package chrome

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"unicode/utf8"

	"airlock/hostfuncs/browser/internal/cdp"
)

// What the keys of a US keyboard type, without Shift and with it, and their numbers.
const (
	unshifted = "0123456789abcdefghijklmnopqrstuvwxyz ;=,-./`[\\]'"
	shifted   = `)!@#$%^&*(ABCDEFGHIJKLMNOPQRSTUVWXYZ :+<_>?~{|}"`
	numbers   = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ \xba\xbb\xbc\xbd\xbe\xbf\xc0\xdb\xdc\xdd\xde"
)

var (
	chordPattern = regexp.MustCompile(`(?s)^(?:(Alt\+)|(Control\+|Ctrl\+)|(Meta\+)|(Shift\+))*(.*)$`)
	namedKeys    = map[string]byte{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46, "F1": 112,
		"F2": 113, "F3": 114, "F4": 115, "F5": 116, "F6": 117, "F7": 118, "F8": 119, "F9": 120, "F10": 121, "F11": 122,
		"F12": 123,
	}
)

// press sends a key or a chord. The host reads it, and not the guest, since a key's number decides what it does.
func (t *Tab) press(ctx context.Context, chord string) error {
	const alt, control, meta, shift = 1, 2, 4, 8
	is := chordPattern.FindStringSubmatch(chord)
	held := flag(is[1] != "", alt) | flag(is[2] != "", control) | flag(is[3] != "", meta) | flag(is[4] != "", shift)
	name := cmp.Or(map[string]string{"Space": " ", "\n": "Enter", "\t": "Tab"}[is[5]], is[5])
	code, number, text := name, namedKeys[name], map[string]string{"Enter": "\r"}[name]
	if at := max(strings.Index(unshifted, name), strings.Index(shifted, name)); len(name) == 1 && at >= 0 {
		// Control+A means Control+a.
		held |= flag(name[0] != unshifted[at] && (held == 0 || name == strings.ToLower(name)), shift)
		name, number = map[int]string{0: unshifted, shift: shifted}[held&shift][at:at+1], numbers[at]
		code = map[bool]string{true: "Digit", false: "Key"}[at < 10] + string(rune(number))
		if at >= 36 {
			code = map[string]string{" ": "Space"}[name]
		}
	}
	switch {
	case code == "KeyV" && held&(control|meta) != 0, code == "Insert" && held&shift != 0:
		return Problem("clipboard") // it is the user's, and may hold a password
	case number != 0 && held&^shift != 0:
		text = ""
	case utf8.RuneCountInString(name) == 1 && held&^shift == 0:
		text = name
	case number == 0:
		return Problem("unknown-key")
	}
	event := cdp.Params{"key": name, "code": code, "windowsVirtualKeyCode": number, "modifiers": held, "text": text}
	event["type"] = "keyDown"
	err := t.input(ctx, "Input.dispatchKeyEvent", event)
	event["type"] = "keyUp"
	return cmp.Or(err, t.input(ctx, "Input.dispatchKeyEvent", event))
}
