package apps_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const (
	rpc         = "POST /transmission/rpc"
	recordCount = 100
)

var transmission = app{
	name: "transmission", start: startTransmission, page: "/transmission/web/", title: "Chromium",
	// The form is the browser's own dialog for HTTP Basic.
	signIn:   signInForm{signedIn: func(r rig.Request) bool { return r.Route == rpc }},
	standing: []string{rpc + " session-get", rpc + " torrent-get"},
	read:     rpc + " session-get", readHolds: "alt-speed-down",
	use: useTransmission,
}

func startTransmission(t *testing.T) *server {
	home := t.TempDir()
	return serve(t, 9091, lab.Command(t, lab.Need(t, "transmission-daemon"), "-f", "-g", home, "-w", home,
		"-r", "127.0.0.1", "-i", "127.0.0.1", "-I", "::1", "-p", realapp.InnerPort(9091),
		"-t", "-u", user, "-v", password, "--no-dht", "--no-lpd", "--no-portmap", "--no-utp", "--no-blocklist"))
}

type torrent struct {
	Name          string
	DownloadLimit int
}

func (s *server) callTransmission(t *testing.T, method string, arguments object) []torrent {
	t.Helper()
	const session = "X-Transmission-Session-Id"
	var answer struct {
		Result    string
		Arguments struct{ Torrents []torrent }
	}
	header := http.Header{"Authorization": {"Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}}
	header[session] = s.ask(t, rpc, header, nil, nil)[session]
	s.ask(t, rpc, header, object{"method": method, "arguments": arguments}, &answer)
	if answer.Result != "success" {
		t.Fatalf("%s: %s", method, answer.Result)
	}
	return answer.Arguments.Torrents
}

func recordName(i int) string { return fmt.Sprintf("record-%03d", i) }

func seedTorrents(t *testing.T, v *visit) {
	for i := 1; i <= recordCount; i++ {
		file := fmt.Sprintf("d4:infod6:lengthi%de4:name10:%s12:piece lengthi16384e6:pieces20:%see", i, recordName(i), strings.Repeat("x", 20))
		v.callTransmission(t, "torrent-add", object{"metainfo": base64.StdEncoding.EncodeToString([]byte(file)), "paused": true})
	}
}

func listTorrents(fields ...string) object {
	return object{"as": "list", "endpoint": rpc + " torrent-get", "body": object{"arguments": object{"fields": fields}}, "select": "arguments.torrents"}
}

// torrentDetails lists the torrents and reads each. Transmission has no pages.
var torrentDetails = []object{listTorrents("id"), {
	"forEach": "list", "endpoint": rpc + " torrent-get",
	"body":   object{"arguments": object{"ids": []string{"{{item.id}}"}, "fields": []string{"name", "totalSize", "comment"}}},
	"select": "arguments.torrents[0]", "fields": []string{"name", "totalSize"},
}}

// checkRecords checks that a flow gave two fields of each seeded record.
func checkRecords(t *testing.T, flow rig.Flow) {
	t.Helper()
	names := flow.Column("name")
	slices.Sort(names)
	if len(names) != recordCount {
		t.Fatalf("got %d records: %+v", len(names), flow)
	}
	for i, name := range names {
		if name != recordName(i+1) || len(flow.Items[i]) != 2 {
			t.Fatalf("record %d is %q, in %v", i+1, name, flow.Items)
		}
	}
}

func useTransmission(t *testing.T, v *visit) {
	v.agent.Recon(t, v.origin+"/transmission/web/", object{"interact": "#turtle-button"}).Has(t, rpc+" session-set")
	v.write(t, "session-set", rpc+" session-set", object{"body": object{"arguments": object{"alt-speed-down": 4321}}})
	v.agent.Replay(t, v.origin, rpc+" session-get", object{"select": "arguments.alt-speed-down"}, allowWrite).Holds(t, "4321")

	seedTorrents(t, v)
	checkRecords(t, v.agent.Flow(t, v.origin, torrentDetails, allowWrite))

	v.teach(t, object{"id": rpc + " torrent-set"})
	result, question := v.agent.Approve(t, "web_flow", object{"site": v.origin, "allowWrite": true, "steps": []object{
		rig.With(listTorrents("id", "totalSize"), object{"where": object{"totalSize": object{"gt": 97}}}),
		{"forEach": "list", "endpoint": rpc + " torrent-set", "body": object{
			"method": "torrent-set", "arguments": object{"ids": []string{"{{item.id}}"}, "downloadLimit": 7},
		}},
	}})
	result.OK(t)
	lab.Contains(t, question, "ids.0: 98;", "ids.0: 99;", "ids.0: 100;")
	changed := slices.DeleteFunc(v.callTransmission(t, "torrent-get", object{"fields": []string{"name", "downloadLimit"}}),
		func(tr torrent) bool { return tr.DownloadLimit != 7 })
	if want := []torrent{{recordName(98), 7}, {recordName(99), 7}, {recordName(100), 7}}; !slices.Equal(changed, want) {
		t.Errorf("changed %v, want %v", changed, want)
	}
}
