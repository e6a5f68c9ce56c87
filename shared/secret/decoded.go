package secret

import (
	"strconv"
	"strings"
)

// decoded is text with escapes undone, and the way back to the original's offsets.
type decoded struct {
	text string
	// source[i] is where text[i] began in the original; nil while text is the original.
	source []int32
}

func (d decoded) original(i int) int {
	if d.source == nil {
		return i
	}
	return int(d.source[i])
}

// unescape undoes one layer of %XX and \u00XX.
func (d decoded) unescape() (next decoded, changed bool) {
	if !strings.Contains(d.text, "%") && !strings.Contains(d.text, `\u00`) {
		return d, false
	}
	text, source := make([]byte, 0, len(d.text)), make([]int32, 0, len(d.text)+1)
	for i := 0; i < len(d.text); {
		c, width := escapeAt(d.text[i:])
		text, source = append(text, c), append(source, int32(d.original(i)))
		i += width
	}
	return decoded{string(text), append(source, int32(d.original(len(d.text))))}, len(text) < len(d.text)
}

func escapeAt(text string) (c byte, width int) {
	switch {
	case text[0] == '%':
		width = 3
	case text[0] == '\\' && strings.HasPrefix(text, `\u00`):
		width = 6
	}
	if width > 0 && len(text) >= width {
		if value, err := strconv.ParseUint(text[width-2:width], 16, 8); err == nil {
			return byte(value), width
		}
	}
	return text[0], 1
}
