package apps_test

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

// jobRecords is how many records an app holds for the jobs.
const jobRecords = 120

var qBittorrent = app{
	name: "qbittorrent", heavy: true, start: startQBittorrent, page: "/", title: "qBittorrent",
	signIn: signInForm{signedIn: func(r rig.Request) bool { return r.Route == "GET /api/v2/sync/maindata" }},
}

func jobRecord(i int) string {
	if i%10 == 0 {
		return fmt.Sprintf("账单-%03d", i)
	}
	return recordName(i)
}

func jobShelf(i int) string { return fmt.Sprintf("shelf-%03d", i) }

func TestJobsInQBittorrent(t *testing.T) {
	v := qBittorrent.visit(t)
	row := func(i int) string { return `row[^\n]*` + jobRecord(i) }
	var listed string

	t.Run("look one up, and list all", func(t *testing.T) {
		n := v.newcomer(t)
		n.open()
		n.act(object{"find": jobRecord(77)})
		n.act(nil, n.on("click", row(77)))
		lab.Contains(t, n.last, jobShelf(77))
		n.report("the lookup")

		list, detail := n.told(`(GET \S*data)\b`), n.told(`(GET \S*properties)\b`)
		n.call("web_playbook_get", rig.Target(v.origin, list))
		n.call("web_playbook_get", rig.Target(v.origin, detail))
		comment := n.told(`"(comment)":`)
		n.list(comment,
			object{"as": "all", "endpoint": list, "select": n.told(`"(\w+)\??":\{"\*":\{"added`) + ".*"},
			object{
				"forEach": "all", "endpoint": detail, "query": object{n.told(`"query":\["(\w+)"\]`): "{{item.key}}"},
				"fields": []string{"item.key", "item.name", comment},
			})
		listed = n.last
	})

	t.Run("rename one, and then another", func(t *testing.T) {
		n, before := v.newcomer(t), v.torrents(t)
		n.open()
		n.act(object{"find": jobRecord(2)})
		n.act(nil, n.on("rightclick", row(2)))
		n.act(nil, n.on("click", `link "Rename\.\.\."`))
		n.act(allowWrite, n.typeInto(`textbox "New name"`, "Holiday"), n.on("click", `button "Save"`))
		n.withinTheBudgetOfAWrite()
		// The second record's id is the one that the list gave.
		n.read += listed
		id := func(i int) string { return n.told(`([0-9a-f]{40})[^\n{]*` + jobRecord(i)) }
		n.again("Holiday", "假期", id(2), id(3))

		after := v.torrents(t)
		names := map[string]string{jobRecord(2): "Holiday", jobRecord(3): "假期", jobRecord(4): jobRecord(4)}
		for old, name := range names {
			for field, value := range before[old] {
				// The magnet link holds the name.
				if field != "name" && field != "magnet_uri" {
					lab.Equal(t, field+" of "+name, fmt.Sprint(after[name][field]), fmt.Sprint(value))
				}
			}
		}
		v.Saw(t, "POST /api/v2/torrents/rename", 2)
	})
	v.agent.KeptSecret(t, v.credentials()...)
}

func startQBittorrent(t *testing.T) *server {
	const port, salt = 8080, "sixteen-byte-salt"
	profile := t.TempDir()
	key, err := pbkdf2.Key(sha512.New, password, []byte(salt), 100_000, 64)
	lab.Check(t, err)
	config := fmt.Sprintf(`[LegalNotice]
Accepted=true
[BitTorrent]
Session\DHTEnabled=false
Session\LSDEnabled=false
Session\PeXEnabled=false
Session\InterfaceAddress=127.0.0.1
Session\DefaultSavePath=%s
[Network]
PortForwardingEnabled=false
[Preferences]
Connection\ResolvePeerCountries=false
WebUI\Address=127.0.0.1
WebUI\Port=%s
WebUI\UseUPnP=false
WebUI\HostHeaderValidation=false
WebUI\Username=%s
WebUI\Password_PBKDF2="@ByteArray(%s:%s)"
`, profile, realapp.InnerPort(port), user,
		base64.StdEncoding.EncodeToString([]byte(salt)), base64.StdEncoding.EncodeToString(key))
	file := filepath.Join(profile, "qBittorrent", "config", "qBittorrent.conf")
	lab.Check(t, os.MkdirAll(filepath.Dir(file), 0o700))
	lab.Check(t, os.WriteFile(file, []byte(config), 0o600))
	s := serve(t, port, lab.Command(t, lab.Need(t, "qbittorrent-nox"), "--profile="+profile))
	s.addTorrents(t)
	return s
}

func (s *server) signInToQBittorrent(t *testing.T) http.Header {
	response, err := http.PostForm(s.direct+"/api/v2/auth/login", map[string][]string{
		"username": {user}, "password": {password},
	})
	lab.Check(t, err)
	lab.Check(t, response.Body.Close())
	cookie, _, _ := strings.Cut(response.Header.Get("Set-Cookie"), ";")
	return http.Header{"Cookie": {cookie}}
}

// addTorrents gives each torrent a comment, which only its detail shows.
func (s *server) addTorrents(t *testing.T) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	lab.Check(t, form.WriteField("paused", "true"))
	for i := 1; i <= jobRecords; i++ {
		file, err := form.CreateFormFile("torrents", fmt.Sprint(i, ".torrent"))
		lab.Check(t, err)
		name := jobRecord(i)
		_, err = fmt.Fprintf(file, "d7:comment9:%s4:infod6:lengthi%de4:name%d:%s12:piece lengthi16384e6:pieces20:%see",
			jobShelf(i), i, len(name), name, strings.Repeat("x", 20))
		lab.Check(t, err)
	}
	lab.Check(t, form.Close())
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.direct+"/api/v2/torrents/add", &body)
	lab.Check(t, err)
	request.Header = s.signInToQBittorrent(t)
	request.Header.Set("Content-Type", form.FormDataContentType())
	response, err := http.DefaultClient.Do(request)
	lab.Check(t, err)
	lab.Check(t, response.Body.Close())
	lab.Eventually(t, "the torrents", func() bool { return len(s.torrents(t)) == jobRecords })
}

// torrents returns all that the app knows of each, by name.
func (s *server) torrents(t *testing.T) map[string]object {
	var list []object
	s.ask(t, "GET /api/v2/torrents/info", s.signInToQBittorrent(t), nil, &list)
	byName := map[string]object{}
	for _, torrent := range list {
		byName[fmt.Sprint(torrent["name"])] = torrent
	}
	return byName
}
