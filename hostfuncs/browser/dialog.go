package browser

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"runtime"

	"airlock/hostfuncs/browser/internal/chrome"
	"airlock/shared/fault"
)

// FindForQuestions is [Find], where the user would see that browser's window.
func FindForQuestions(configured string) (string, error) {
	// Over SSH, Windows and macOS have a display, but the user is not at it.
	if !hasDisplay() || hasOwnDesktop() && os.Getenv("SSH_CONNECTION") != "" {
		return "", fault.New(fault.BrowserNotFound, "no-display", "there is no display").
			Fix("On Linux, the client must pass DISPLAY or WAYLAND_DISPLAY on to Airlock.")
	}
	return Find(configured)
}

func hasOwnDesktop() bool { return runtime.GOOS == "windows" || runtime.GOOS == "darwin" }

func hasDisplay() bool {
	return hasOwnDesktop() || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != ""
}

// Ask shows a question in a window, until the user answers or ctx ends. The window belongs to a browser of its own,
// with no network and a profile that is then deleted. sheet is as internal/chrome/scripts/question.js takes it. An
// error means that the question was not shown.
func (b *Browser) Ask(ctx context.Context, sheet any) (yes bool, err error) {
	path, err := FindForQuestions(b.config.ChromePath)
	if err != nil {
		return false, err
	}
	profile := chrome.NewProfile(filepath.Join(filepath.Dir(b.config.Profile), chrome.ThrowAwayPrefix+rand.Text()[:10]))
	defer os.RemoveAll(profile.Dir)
	if err := profile.Acquire(ctx); err != nil {
		return false, err
	}
	defer profile.Release()
	// Where these are not set, as on Windows, the browser knows the user's language.
	locale := cmp.Or(os.Getenv("LANGUAGE"), os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))
	return chrome.Ask(ctx, path, profile, sheet, locale)
}
