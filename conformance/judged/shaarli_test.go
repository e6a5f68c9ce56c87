package judged_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

var shaarli = app{
	name: "shaarli", start: startShaarli,
	signIn:      byForm("/login"),
	lists:       []string{"/", "/tags/list"},
	pages:       []string{"/admin/tools"},
	bookkeeping: []ignored{phpSessions},
	table:       "bookmark", form: "/admin/shaare/ID",
	lookup: lookup{"/", []object{typeAt("#search-linklist [name=searchterm]", `"`+soughtTitle+`"`), enter}},
	edit: edit{
		page:   "/admin/shaare/14",
		steps:  []object{typeInto("Title", newTitle), click("button", "Apply Changes")},
		stamps: []ignored{fields("the time of the change", "bookmark", "updated")},
	},
}

// bookmarks is Shaarli's folder of data, whose records only PHP can read.
type bookmarks struct{ *folder }

func (b bookmarks) run(t *testing.T, action string) string {
	root := filepath.Dir(b.path)
	cmd := lab.Command(t, lab.Need(t, "php"), testdata(t, "shaarli/store.php"), action, root)
	cmd.Env = realapp.Env(root, 0)
	return output(t, cmd)
}

func (b bookmarks) dump(t *testing.T) dump { return lines(b.run(t, "dump")) }

func startShaarli(t *testing.T, dir string) (*realapp.Server, []store) {
	root := copyPHPApp(t, "shaarli", dir)
	// Debian's build keeps its data among the machine's own.
	ownPaths := regexp.MustCompile(`/(var/lib|var/cache|usr/share)/shaarli`)
	for _, name := range []string{"index.php", "init.php", "application/config/ConfigManager.php"} {
		rewrite(t, filepath.Join(root, name), ownPaths, root)
	}
	for _, name := range []string{"data", "tmp", "cache", "pagecache"} {
		lab.Check(t, os.MkdirAll(filepath.Join(root, name), 0o700))
	}
	data := bookmarks{files(root, "data")}
	data.run(t, "seed")
	return servePHP(t, dir, root, 8083), []store{data, files(dir, "sessions")}
}
