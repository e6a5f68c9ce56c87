package files_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"airlock/conformance/testkit"
	"airlock/host/internal/files"
)

var names = []struct{ suggested, want string }{
	{"report.csv", "report.csv"},
	{"季度 报告 (1).xlsx", "季度 报告 (1).xlsx"},
	{"../../.ssh/authorized_keys", "authorized_keys"},
	{`C:\Users\me\notes.txt`, "notes.txt"},
	{"C:notes.txt", "C_notes.txt"},
	{"notes.txt:stream", "notes.txt_stream"},
	{`a<b>"c|d?e*.txt`, "a_b__c_d_e_.txt"},
	{".bashrc", "bashrc"},
	{"\u200b. .npmrc", "npmrc"},
	{"--help", "help"},
	{"notes.txt. . ", "notes.txt"},
	{"a\x00b\x1b[2J\r\n.txt", "a_b_[2J  .txt"},
	{"bad\xff.txt", "bad_.txt"},
	{"photo\u202egpj.exe", "photogpj.exe.download"},
	{"SETUP.Bat.", "SETUP.Bat.download"},
	{"Desktop.ini", "Desktop.ini.download"},
	{"NUL", "_NUL"},
	{"con.tar.gz", "_con.tar.gz"},
	{"Aux .txt", "_Aux .txt"},
	{"COM¹.log", "_COM¹.log"},
	{"CONOUT$", "_CONOUT$"},
	{"console.log", "console.log"},
	{"nul" + strings.Repeat(" ", 200) + "x", "_nul"},
	{strings.Repeat("报", 100) + ".pdf", strings.Repeat("报", 38) + ".pdf"},
	{strings.Repeat("a", 116) + ".exe" + strings.Repeat("b", 50), strings.Repeat("a", 116) + ".exe.download"},
	{"", "download"},
	{"..", "download"},
	{"folder/", "download"},
}

func download(t *testing.T, dir, name, content string) files.Saved {
	t.Helper()
	saved, err := files.Download(dir, name, strings.NewReader(content), int64(len(content)))
	if err != nil {
		t.Errorf("%q: %v", name, err)
	}
	return saved
}

func listing(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var listed []string
	for _, entry := range entries {
		listed = append(listed, entry.Name())
	}
	return strings.Join(listed, "|")
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q, %v; want %q", path, got, err, want)
	}
}

func TestADownloadGetsASafeName(t *testing.T) {
	for _, row := range names {
		dir := filepath.Join(scratch(t), "downloads")
		saved := download(t, dir, row.suggested, "abc")
		want := files.Saved{
			Path: filepath.Join(dir, row.want), Bytes: 3,
			SHA256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
		}
		if saved != want || listing(t, dir) != row.want {
			t.Errorf("%q gives %+v and the files %q, want %q", row.suggested, saved, listing(t, dir), row.want)
		}
		wantContent(t, saved.Path, "abc")
		info, err := os.Stat(saved.Path)
		if err != nil || runtime.GOOS != "windows" && info.Mode() != 0o600 {
			t.Errorf("%q: %v, %v", row.suggested, info, err)
		}
	}
}

func TestEveryNameIsMadeSafe(t *testing.T) {
	pieces := []string{".", " ", "/", `\`, ":", "nul", "exe", "\u202e", "\xe6", "报", strings.Repeat("a", 58)}
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1))
	testkit.Check(t, func(t *rapid.T) {
		name := files.SafeName(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""))
		isBad := func(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune(`/\:`, r) }
		if !filepath.IsLocal(name) || len(name) > 130 || !utf8.ValidString(name) || strings.ContainsFunc(name, isBad) ||
			name != strings.Trim(name, ". ") || strings.HasSuffix(name, ".exe") {
			t.Fatalf("%q is not safe", name)
		}
	})
}

func TestADownloadNeverOverwrites(t *testing.T) {
	dir := scratch(t)
	if err := os.Mkdir(filepath.Join(dir, "a.csv"), 0o700); err != nil {
		t.Fatal(err)
	}
	saved := make([]files.Saved, 8)
	var group sync.WaitGroup
	for i := range saved {
		group.Go(func() { saved[i] = download(t, dir, "a.csv", strconv.Itoa(i)) })
	}
	group.Wait()
	for i := range saved {
		wantContent(t, saved[i].Path, strconv.Itoa(i))
	}
	if got := listing(t, dir); !strings.HasPrefix(got, "a (2).csv|") || !strings.HasSuffix(got, "|a (9).csv|a.csv") {
		t.Errorf("the folder holds %s", got)
	}
}

func TestADownloadFollowsNoLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("making a link needs a privilege there")
	}
	dir, elsewhere := scratch(t), scratch(t)
	kept := download(t, elsewhere, "kept", "mine").Path
	err := errors.Join(
		os.Symlink(kept, filepath.Join(dir, "a")),
		os.Symlink(filepath.Join(elsewhere, "absent"), filepath.Join(dir, "a (2)")))
	if err != nil {
		t.Fatal(err)
	}
	saved := download(t, dir, "a", "theirs")
	if filepath.Base(saved.Path) != "a (3)" || listing(t, elsewhere) != "kept" {
		t.Errorf("saved as %s; the other folder holds %s", saved.Path, listing(t, elsewhere))
	}
	wantContent(t, kept, "mine")
}

func TestAFailedDownloadLeavesNothing(t *testing.T) {
	for want, content := range map[error]io.Reader{
		files.ErrTooLarge:   strings.NewReader("12345"),
		io.ErrUnexpectedEOF: io.MultiReader(strings.NewReader("1234"), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		dir := scratch(t)
		_, err := files.Download(dir, "a.csv", content, 4)
		if !errors.Is(err, want) || listing(t, dir) != "" {
			t.Errorf("got %v and the files %q, want %v and none", err, listing(t, dir), want)
		}
	}
}
