package mask

import (
	"reflect"
	"strings"
)

// maxText bounds each text of a message, unless its field is tagged `mask:"long"`.
const maxText = 8 << 10

// Message returns a copy of a message for the guest, with the vault's secrets masked in every text that it holds,
// map keys included. A new field is covered without being named here. Two tags change the treatment:
//
//   - `mask:"long"`: the text is not shortened. If its struct's Cut is set, it may end inside a secret, whose start
//     is then dropped.
//   - `mask:"guest"`: the guest's own data, which goes back unchanged.
func Message[T any](v *Vault, message T) T {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.maskValue(reflect.ValueOf(&message).Elem(), maxText, false)
	return message
}

// maskValue replaces value by a masked copy. What it points to may be the host's own state, so that is copied first.
func (v *Vault) maskValue(value reflect.Value, limit int, isCut bool) {
	copyOf := func(original reflect.Value) reflect.Value {
		copied := reflect.New(original.Type()).Elem()
		copied.Set(original)
		v.maskValue(copied, limit, isCut)
		return copied
	}
	switch kind := value.Kind(); {
	case kind != reflect.Struct && value.IsZero():
	case kind == reflect.String:
		value.SetString(v.maskText(value.String(), limit, isCut))
	case kind == reflect.Pointer:
		value.Set(copyOf(value.Elem()).Addr())
	case kind == reflect.Interface:
		value.Set(copyOf(value.Elem()))
	case kind == reflect.Slice && value.Type().Elem().Kind() == reflect.Uint8:
		value.SetBytes([]byte(v.maskText(string(value.Bytes()), limit, isCut)))
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice {
			value.Set(reflect.AppendSlice(reflect.Zero(value.Type()), value))
		}
		for i := range value.Len() {
			v.maskValue(value.Index(i), limit, isCut)
		}
	case kind == reflect.Map:
		masked := reflect.MakeMap(value.Type())
		for key, element := range value.Seq2() {
			masked.SetMapIndex(copyOf(key), copyOf(element))
		}
		value.Set(masked)
	case kind == reflect.Struct:
		v.maskFields(value)
	}
}

func (v *Vault) maskFields(value reflect.Value) {
	for i := range value.NumField() {
		switch field := value.Type().Field(i); field.Tag.Get("mask") {
		case "guest":
		case "long":
			cut := value.FieldByName("Cut")
			v.maskValue(value.Field(i), -1, cut.IsValid() && cut.Bool())
		default:
			v.maskValue(value.Field(i), maxText, false)
		}
	}
}

// maskText masks first and shortens afterwards, so that no part of a secret is left. JSON stays JSON.
func (v *Vault) maskText(text string, limit int, isCut bool) string {
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		text = v.set.ScrubJSON(text)
	}
	text = v.set.Scrub(text) // for what only began like JSON
	if isCut {
		text = v.set.DropOpenEnd(text)
	}
	if limit >= 0 {
		text = text[:min(len(text), limit)]
	}
	// Dropping broken bytes could join the parts of a secret that was not found.
	return strings.ToValidUTF8(text, "\uFFFD")
}
