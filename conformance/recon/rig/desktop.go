package rig

import (
	"bufio"
	"os"
	"strings"
	"testing"

	"airlock/conformance/lab"
)

// Desktop is a virtual screen with a keyboard.
type Desktop struct {
	// Env is the entry that puts a program on this screen.
	Env string
}

// NewDesktop starts Xvfb until the test ends.
func NewDesktop(t testing.TB) *Desktop {
	t.Helper()
	lab.Need(t, "xdotool")
	// That leaves only the abstract socket, which belongs to the lab's network.
	cmd := lab.Command(t, lab.Need(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix",
		"-noreset", "-screen", "0", "1280x900x24")
	stdout, err := cmd.StdoutPipe()
	lab.Check(t, err)
	lab.Check(t, cmd.Start())
	number, err := bufio.NewReader(stdout).ReadString('\n')
	lab.Check(t, err)
	return &Desktop{Env: "DISPLAY=:" + strings.TrimSpace(number)}
}

func (d *Desktop) xdotool(t testing.TB, args ...string) (string, error) {
	t.Helper()
	cmd := lab.Command(t, "xdotool", args...)
	cmd.Env = append(os.Environ(), d.Env)
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), err
}

// Windows lists the browser windows whose title matches a pattern.
func (d *Desktop) Windows(t testing.TB, title string) []string {
	t.Helper()
	found, _ := d.xdotool(t, "search", "--onlyvisible", "--name", title) // It fails when there is none.
	return strings.Fields(found)
}

// Focus waits for a window with such a title and gives it the keyboard, as a window manager would.
func (d *Desktop) Focus(t testing.TB, title string) {
	t.Helper()
	lab.Eventually(t, "a window titled "+title, func() bool {
		windows := d.Windows(t, title)
		if len(windows) == 0 {
			return false
		}
		_, err := d.xdotool(t, "windowfocus", windows[0])
		return err == nil
	})
}

// Type types text, in which a tab moves to the next field and a line break submits.
func (d *Desktop) Type(t testing.TB, text string) {
	t.Helper()
	_, err := d.xdotool(t, "type", "--delay", "20", strings.ReplaceAll(text, "\n", "\r"))
	lab.Check(t, err)
}

// Press presses keys such as "ctrl+w".
func (d *Desktop) Press(t testing.TB, keys ...string) {
	t.Helper()
	_, err := d.xdotool(t, append([]string{"key"}, keys...)...)
	lab.Check(t, err)
}

// CloseWindow closes the only tab of the window with such a title.
func (d *Desktop) CloseWindow(t testing.TB, title string) {
	t.Helper()
	d.Focus(t, title)
	d.Press(t, "ctrl+w")
}
