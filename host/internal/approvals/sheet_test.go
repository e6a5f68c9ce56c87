package approvals

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"airlock/host/internal/call"
	"airlock/hostfuncs/audit"
	"airlock/hostfuncs/browser"
	"airlock/shared/abi"
	"airlock/shared/fault"
)

// mark fills each text under v with its own path, and lists those paths.
func mark(v reflect.Value, path string) (paths []string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("<" + path + ">")
		return []string{path}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return mark(v.Elem(), path)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		return mark(v.Index(0), path)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if value.CanSet() {
				paths = append(paths, mark(value, path+"."+field.Name)...)
			}
		}
	}
	return paths
}

func TestTheWindowShowsEveryTextOfAReview(t *testing.T) {
	var review Review
	paths := mark(reflect.ValueOf(&review).Elem(), "")
	encoded, _ := json.Marshal(Question{review: &review}.sheet("lab"))
	shown := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(encoded))
	// Only a change has an old value. A record's name stands for its listed one, and a file's path for its name.
	spare := regexp.MustCompile(`(Typed|Sent|Kept|Query|Headers)\.Old$|\.Listed$|Files\.Name$`)
	for _, path := range paths {
		if !strings.Contains(shown, "<"+path+">") && !spare.MatchString(path) {
			t.Errorf("sheet.go leaves out %s", path)
		}
	}
}

func TestOneOddRecordAmongManyIsInTheSummary(t *testing.T) {
	var writes []browser.Write
	for id := range 200 {
		writes = append(writes, browser.Write{
			Method: "PUT", URL: fmt.Sprint(site, "/tickets/", id),
			Before: fields("state", "open"), Fields: fields("state", "closed"),
		})
	}
	writes[150].Fields = fields("state", "spam", "role", "admin\u202e")
	writes[160] = browser.Write{Method: "DELETE", URL: site + "/users/1"}
	got := fmt.Sprint(Writes(site, nil, writes).sheet("lab").Facts)
	for _, want := range []string{
		"199 × PUT, 1 × DELETE", "198 × state → closed", "1 × state → spam", `role → admin\u202e`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%s is missing from %s", want, got)
		}
	}
}

func TestAJobsWindowHasItsStepsSourcesAndValues(t *testing.T) {
	job := PageJob{
		Pages: abi.Pages{
			URL: "/edit", Steps: []abi.Step{{Action: "click", Name: "Save"}}, Names: []string{"price"},
			Records: []abi.PageRecord{{Values: []string{"1.50"}}, {Values: []string{"2.75"}}},
		},
		Writes: []browser.Write{{Method: "POST", URL: site + "/save"}}, SentBefore: []string{"", "yesterday"},
	}
	s := Job(site, nil, job).From([]string{"prices.csv"}).sheet("lab")
	s.Text = ""
	encoded, _ := json.Marshal(s)
	for _, want := range []string{"/edit", "Save", "POST /save", "2.75", "yesterday", "prices.csv", "第一条记录"} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("%s is missing from %s", want, encoded)
		}
	}
}

// A format that is reworded without its translation would leave that behind, unused.
func TestEveryTranslationIsOfSomethingSaid(t *testing.T) {
	var source strings.Builder
	names, _ := filepath.Glob("*.go")
	for _, name := range names {
		if text, _ := os.ReadFile(name); name != "chinese.go" {
			source.Write(regexp.MustCompile(`" ?\+\s+"`).ReplaceAll(text, nil))
		}
	}
	for english := range chinese {
		if !strings.Contains(source.String(), strings.ReplaceAll(english, "\n", `\n`)) {
			t.Errorf("nothing says %q", english)
		}
	}
}

func TestChineseKeepsEveryValueAndLine(t *testing.T) {
	verbs := regexp.MustCompile(`%[.\d]*[a-z]|\n`)
	for english, translated := range chinese {
		if !slices.Equal(verbs.FindAllString(english, -1), verbs.FindAllString(translated, -1)) {
			t.Errorf("%q is not like %q", translated, english)
		}
	}
	for effect := range whyAWrite {
		for _, note := range notesOn(browser.Write{Method: "GET", Effect: effect, HeldBefore: true, Binary: true}) {
			if said := sayNote(note).inChinese(); regexp.MustCompile(`[a-z]+ [a-z]+ [a-z]+`).MatchString(said) {
				t.Errorf("not in Chinese: %s", said)
			}
		}
	}
}

func TestAQuestionThatLapsesIsANo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		last := time.Now()
		c := &call.Call{Trail: audit.Open(filepath.Join(t.TempDir(), "log")).Trail("test")}
		c.OnProgress = func(string) {
			if silence := time.Since(last); silence > 10*time.Second {
				t.Errorf("the client heard nothing for %v", silence)
			}
			last = time.Now()
		}
		c.User.Window = func(ctx context.Context, _ any) (bool, error) {
			<-ctx.Done()
			return true, nil // a click at the last moment
		}
		if err := Ask(t.Context(), c, Question{text: "Go?"}); !fault.Is(err, fault.ApprovalDenied) {
			t.Errorf("got %v", err)
		}
		c.OnProgress("")
	})
}
