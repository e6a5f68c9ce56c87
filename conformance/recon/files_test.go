package recon_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/lab"
	"airlock/conformance/recon/rig"
)

const maxFileBytes = 3_000_000

type savedFile struct {
	Path, SHA256, ContentType string
	Bytes                     int
}

// everyByte is content that no text decoding leaves as it is.
func everyByte(size int) string {
	content := make([]byte, size)
	for i := range content {
		content[i] = byte(i + i/256)
	}
	return string(content)
}

func (f savedFile) is(t *testing.T, name, content string) {
	t.Helper()
	got, err := os.ReadFile(f.Path)
	lab.Check(t, err)
	lab.Equal(t, "the name", filepath.Base(f.Path), name)
	lab.Equal(t, "the size", f.Bytes, len(content))
	lab.Equal(t, "the stated hash", f.SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	lab.Equal(t, "the hash of the file", sha256.Sum256(got), sha256.Sum256([]byte(content)))
	lab.Check(t, os.Remove(f.Path))
}

// uploaded returns the name and the content of the file in a multipart request's field.
func uploaded(t *testing.T, request rig.Request, field string) (name, content string) {
	t.Helper()
	parsed := http.Request{Method: http.MethodPost, Header: request.Header, Body: io.NopCloser(strings.NewReader(request.Body))}
	file, header, err := parsed.FormFile(field)
	lab.Check(t, err)
	read, err := io.ReadAll(file)
	lab.Check(t, err)
	return header.Filename, string(read)
}

func TestFiles(t *testing.T) {
	folder := t.TempDir()
	agent := newAgent(t, object{"downloadDir": folder, "maxFileBytes": maxFileBytes})
	a := authorizedApp(t, agent, "files.test")
	content := everyByte(2_500_000)
	a.HandleFunc("/export", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Disposition", `attachment; filename*=UTF-8''%E6%8A%A5%E8%A1%A8.zip`)
		switch r.FormValue("kind") {
		case "broken":
			w.Header().Set("Content-Length", fmt.Sprint(len(content)+1))
		case "large":
			fmt.Fprint(w, content)
		case "missing":
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, content)
	})
	page := a.origin + "/files.html"
	agent.Recon(t, page).Has(t, "POST /export", "POST /attach")
	leftNothing := func(t *testing.T) {
		t.Helper()
		left, err := os.ReadDir(folder)
		lab.Check(t, err)
		lab.Equal(t, "the files left", fmt.Sprint(left), "[]")
	}

	ways := map[string]func(t *testing.T, kind string) lab.Result{
		"replay": func(t *testing.T, kind string) lab.Result {
			return agent.Call(t, "web_replay", object{"site": a.origin, "url": "/export?kind=" + kind, "save": true})
		},
		"a form": func(t *testing.T, kind string) lab.Result {
			args := object{"body": object{"kind": kind}, "save": true}
			result, _ := agent.Approve(t, "web_replay", rig.Target(a.origin, "POST /export", args, allowWrite))
			return result
		},
		"a click": func(t *testing.T, kind string) lab.Result {
			return agent.Call(t, "web_page", object{"url": page, "steps": []object{{"action": "click", "selector": "#" + kind}}})
		},
	}
	for way, download := range ways {
		t.Run("a download by "+way+" is whole, or leaves nothing", func(t *testing.T) {
			var result struct {
				File      savedFile
				Downloads []savedFile
			}
			download(t, "whole").Decode(t, &result)
			append(result.Downloads, result.File)[0].is(t, "报表.zip", content)
			for kind, cause := range map[string]string{"broken": "broke off", "large": "maxFileBytes"} {
				lab.Contains(t, download(t, kind).Text, cause)
				leftNothing(t)
			}
		})
	}

	t.Run("a failure's answer is not saved", func(t *testing.T) {
		lab.Contains(t, ways["replay"](t, "missing").Text, "404", "Nothing was saved")
		leftNothing(t)
	})

	t.Run("a file with no name of its own is named by its path and type", func(t *testing.T) {
		a.serves("GET /reports/1", "text/html", "<p>Report")
		var result struct{ File savedFile }
		agent.Call(t, "web_replay", object{"site": a.origin, "url": "/reports/1", "save": true}).Decode(t, &result)
		result.File.is(t, "1.html", "<p>Report")
	})

	path := lab.WriteFile(t, "扫描.bin", content)
	arrived := func(t *testing.T, questions string) {
		t.Helper()
		lab.Contains(t, questions, path, "2500000 bytes", fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
		name, got := uploaded(t, a.Last(t, "POST /attach"), "scan")
		lab.Equal(t, "the name", name, "扫描.bin")
		lab.Equal(t, "the hash", sha256.Sum256([]byte(got)), sha256.Sum256([]byte(content)))
	}
	attach := func(path string) object {
		return rig.Target(a.origin, "POST /attach", object{"files": object{"Scan": path}}, allowWrite)
	}

	t.Run("an upload that is declined, absent, too large or one of Airlock's own sends nothing", func(t *testing.T) {
		agent.Refuse(t, "web_replay", attach(path)).Fails(t, "APPROVAL_DENIED")
		agent.Call(t, "web_replay", attach(path+".absent")).Fails(t, "INVALID_ARGS", "cannot be uploaded")
		agent.Call(t, "web_replay", attach(agent.Home.Path("web-recon/sites.json"))).Fails(t, "INVALID_ARGS", "sign-ins")
		lab.Contains(t, agent.Call(t, "web_replay", attach(lab.WriteFile(t, "large.bin", content+content))).Text, "maxFileBytes")
		a.Saw(t, "POST /attach", 0)
	})

	t.Run("an upload by a form", func(t *testing.T) {
		result, question := agent.Approve(t, "web_replay", attach(path))
		result.OK(t)
		arrived(t, question)
	})

	t.Run("an upload as a request's whole body", func(t *testing.T) {
		args := rig.Target(a.origin, "PUT /blobs/1", object{"files": object{"file": path}, "add": true}, allowWrite)
		result, _ := agent.Approve(t, "web_replay", args)
		result.OK(t)
		lab.Equal(t, "the hash", sha256.Sum256([]byte(a.Last(t, "PUT /blobs/1").Body)), sha256.Sum256([]byte(content)))
	})

	t.Run("an upload by a step", func(t *testing.T) {
		before := len(a.To("POST /attach"))
		choose := object{"action": "upload", "selector": "[name=scan]", "value": path}
		result, question := agent.Approve(t, "web_page", rig.With(object{"url": page, "steps": []object{choose}}, allowWrite))
		result.OK(t)
		send := object{"action": "click", "role": "button", "name": "Attach"}
		result, _ = agent.Approve(t, "web_page", rig.With(object{"site": a.origin, "steps": []object{send}}, allowWrite))
		result.OK(t)
		a.Saw(t, "POST /attach", before+1)
		arrived(t, question)
	})
}
