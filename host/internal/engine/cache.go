package engine

import (
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	// keptModules leaves room for a few versions that run side by side.
	keptModules = 12
	sumSuffix   = ".crc"
)

// cacheFolder matches what a cache made, in this layout or in the earlier one with no folder for each module.
var cacheFolder = regexp.MustCompile(`^([0-9a-f]{8}|wazero-.*)$`)

// cache is the folder of one module's native code. wazero checks only part of each file, and runs the
// rest however damaged, so each gets a checksum beside it. Whatever fails here costs only space or a compilation.
type cache struct {
	// dir is empty where no cache can be used.
	dir string
}

func folderOf(root string, module []byte) cache {
	return cache{dir: filepath.Join(root, fmt.Sprintf("%08x", crc32.ChecksumIEEE(module)))}
}

// openCache returns module's folder under root, with no file left in it that fails its checksum.
func openCache(root string, module []byte) cache {
	if !isPrivate(root) {
		return cache{}
	}
	c := folderOf(root, module)
	for _, file := range c.files() {
		stored, err := os.ReadFile(file + sumSuffix)
		if err == nil && string(stored) == checksum(file) {
			continue
		}
		_ = os.Remove(file + sumSuffix)
		if err := os.Remove(file); err != nil && !os.IsNotExist(err) {
			return cache{}
		}
	}
	return c
}

// isPrivate says whether only the user can write to dir, since it holds native code.
func isPrivate(dir string) bool {
	if dir == "" || os.MkdirAll(dir, 0o700) != nil {
		return false
	}
	info, err := os.Stat(dir)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o022 == 0)
}

// files lists what wazero has finished writing. Its temporary files, like the checksums, have a dot in their names.
func (c cache) files() (files []string) {
	_ = filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(entry.Name(), ".") {
			files = append(files, path)
		}
		return nil
	})
	return files
}

func checksum(path string) string {
	sum := crc32.NewIEEE()
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		_, err = io.Copy(sum, file)
	}
	if err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// seal gives each new file its checksum, and drops the folders that were used longest ago.
func (c cache) seal() {
	if c.dir == "" {
		return
	}
	for _, file := range c.files() {
		if _, err := os.Stat(file + sumSuffix); err != nil {
			_ = os.WriteFile(file+sumSuffix, []byte(checksum(file)), 0o600)
		}
	}
	_ = os.Chtimes(c.dir, time.Time{}, time.Now())

	root := filepath.Dir(c.dir)
	entries, _ := os.ReadDir(root)
	var folders []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && cacheFolder.MatchString(entry.Name()) {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, folder := range folders[min(keptModules, len(folders)):] {
		_ = os.RemoveAll(filepath.Join(root, folder.Name()))
	}
}

func (c cache) clear() { _ = os.RemoveAll(c.dir) }
