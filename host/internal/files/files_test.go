package files_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"airlock/host/internal/files"
)

// scratch stands for t.TempDir, whose removal needs a call that Wine 8 lacks.
func scratch(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "files")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func TestAFileIsReplacedWhileItIsRead(t *testing.T) {
	dir := scratch(t)
	path := filepath.Join(dir, "sites.json")
	save := func(n int) {
		content := []byte(strings.Repeat(strconv.Itoa(n%10), 5000))
		err := files.Locked(filepath.Join(dir, "lock"), func() error { return files.Replace(path, content) })
		if err != nil {
			t.Errorf("save %d: %v", n, err)
		}
	}
	save(0)
	var done atomic.Bool
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for !done.Load() {
				content, err := files.ReadText(path)
				if err != nil || len(content) != 5000 || content[0] != content[4999] {
					t.Errorf("read %d bytes: %v", len(content), err)
					return
				}
			}
		})
	}
	for n := 0; n < 120 && !t.Failed(); n++ {
		save(n)
	}
	done.Store(true)
	readers.Wait()
}
