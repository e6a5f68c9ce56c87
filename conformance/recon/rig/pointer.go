package rig

import (
	"fmt"
	"strconv"
	"testing"

	"airlock/conformance/lab"
)

// ClickFromCorner clicks so far to the left of and above the bottom right corner of any window with such a title.
func (d *Desktop) ClickFromCorner(t testing.TB, title string, left, up int) {
	t.Helper()
	for _, window := range d.Windows(t, title) {
		geometry, _ := d.xdotool(t, "getwindowgeometry", "--shell", window)
		var id, x, y, width, height int
		_, err := fmt.Sscanf(geometry, "WINDOW=%d\nX=%d\nY=%d\nWIDTH=%d\nHEIGHT=%d", &id, &x, &y, &width, &height)
		if err != nil { // it has just closed
			continue
		}
		_, err = d.xdotool(t, "mousemove", strconv.Itoa(x+width-left), strconv.Itoa(y+height-up), "click", "1")
		lab.Check(t, err)
	}
}
