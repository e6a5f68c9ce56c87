package picture_test

import (
	"os"
	"path/filepath"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const document = "%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n"

const linksToFiles = `<a href=/report.pdf>Here</a> <a href=/report.pdf target=_blank>Beside</a>
<button onclick="window.open(blob())">Blob beside</button> <button onclick="location = blob()">Blob here</button>
<button onclick="Object.assign(document.createElement('a'), {href: blob(), download: 'made.pdf'}).click()">Named</button>
<a href=/stored>Stored</a> <a href=/stored download>Stored download</a>
<script>const blob = () => URL.createObjectURL(new Blob([` + "`" + document + "`" + `], {type: "application/pdf"}))</script>`

func TestFilesThatOpenInlineOrElsewhere(t *testing.T) {
	t.Parallel()
	agent := rig.NewAgent(t, rig.NewHome(t, object{"downloadDir": t.TempDir()}))
	a, storage := newApp(t, "papers.test", lab.PublicIP()), newApp(t, "storage.test", lab.PublicIP())
	a.page("/{$}", linksToFiles)
	a.Handle("/report.pdf", lab.Page("application/pdf", document))
	a.Handle("/stored", lab.Redirect(storage.origin+"/invoice.pdf?signature=1"))
	storage.Handle("/invoice.pdf", lab.Page("application/pdf", document))
	agent.Authorize(t, a.origin)

	press := func(name string) lab.Result {
		return agent.Call(t, "web_page", rig.With(object{"url": a.origin}, steps(click(name))))
	}
	replay := func() lab.Result {
		return agent.Call(t, "web_replay", object{"site": a.origin, "url": "/stored", "save": true})
	}
	saved := func(t *testing.T, result lab.Result, pattern string) {
		t.Helper()
		var got struct {
			File      struct{ Path string }
			Downloads []struct{ Path string }
		}
		result.Decode(t, &got)
		path := append(got.Downloads, got.File)[0].Path
		if fits, _ := filepath.Match(pattern, filepath.Base(path)); !fits {
			t.Fatalf("saved %q, want %s: %s", path, pattern, result.Text)
		}
		content, err := os.ReadFile(path)
		lab.Check(t, err)
		lab.Equal(t, "the file", string(content), document)
		lab.Contains(t, result.Text, path)
		lab.Lacks(t, result.Text, "not shown")
		lab.Check(t, os.Remove(path))
	}
	for link, name := range map[string]string{
		"Here": "report.pdf", "Beside": "report.pdf", "Blob beside": "*.pdf", "Blob here": "*.pdf", "Named": "made.pdf",
	} {
		t.Run(link, func(t *testing.T) { saved(t, press(link), name) })
	}
	t.Run("a storage host is named, and not reached", func(t *testing.T) {
		lab.Contains(t, press("Stored").Text, storage.origin, "apiOrigins")
		replay().Fails(t, "WEB_REDIRECT_BLOCKED", storage.origin, "apiOrigins")
		storage.Saw(t, "GET /invoice.pdf", 0)
	})
	t.Run("once it is approved, its file is saved", func(t *testing.T) {
		agent.Authorize(t, a.origin, storage.origin)
		saved(t, press("Stored"), "invoice.pdf")
		saved(t, press("Stored download"), "invoice.pdf")
		saved(t, replay(), "invoice.pdf")
	})
}
