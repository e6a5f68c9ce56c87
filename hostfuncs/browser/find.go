package browser

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"airlock/shared/fault"
)

// Find returns the path of the user's Chrome, Chromium or Edge. DSH_WEB_RECON_CHROME wins over
// configured, and either wins over a search.
func Find(configured string) (string, error) {
	if chosen := cmp.Or(os.Getenv("DSH_WEB_RECON_CHROME"), configured); chosen != "" {
		path, err := exec.LookPath(chosen)
		if err != nil {
			return "", fault.New(fault.BrowserNotFound, "bad-browser-path", "there is no browser to run at %q", chosen).
				Fix("Point DSH_WEB_RECON_CHROME or the chromePath setting at the program itself, or unset both to " +
					"have it found.")
		}
		return path, nil
	}
	for _, candidate := range usualPlaces() {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	return "", fault.New(fault.BrowserNotFound, "no-browser",
		"Chrome, Chromium and Edge were not found on this machine").
		Fix("Install one, or name it in the chromePath setting or in DSH_WEB_RECON_CHROME.")
}

func usualPlaces() []string {
	var roots, programs, places []string
	switch runtime.GOOS {
	case "windows":
		roots = []string{os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("LocalAppData")}
		programs = []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`}
	case "darwin":
		roots = []string{"/Applications", filepath.Join(os.Getenv("HOME"), "Applications")}
		for _, name := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			programs = append(programs, name+".app/Contents/MacOS/"+name)
		}
	default:
		return []string{"google-chrome-stable", "google-chrome", "chromium", "chromium-browser",
			"microsoft-edge-stable", "microsoft-edge", "/opt/google/chrome/chrome"}
	}
	for _, program := range programs {
		for _, root := range roots {
			if filepath.IsAbs(root) {
				places = append(places, filepath.Join(root, program))
			}
		}
	}
	return places
}
