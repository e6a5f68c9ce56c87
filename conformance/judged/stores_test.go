package judged_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"airlock/conformance/apps/realapp"
	"airlock/conformance/lab"
)

// store is a place where an app keeps data. All three methods work while the app runs.
type store interface {
	dump(*testing.T) dump
	// save remembers the data as it is, and restore brings that back.
	save(*testing.T)
	restore(*testing.T)
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// sqlite is the path of a database.
type sqlite string

func (s sqlite) run(t *testing.T, action string) string {
	return output(t, lab.Command(t, realapp.Python, "-I", testdata(t, "store.py"), action, string(s)))
}

func (s sqlite) dump(t *testing.T) dump { return lines(s.run(t, "dump")) }
func (s sqlite) save(t *testing.T)      { s.run(t, "save") }
func (s sqlite) restore(t *testing.T)   { s.run(t, "restore") }

// folder holds files, such as attachments. It passes over SQLite's, which are a store of their own.
type folder struct {
	path  string
	saved map[string][]byte
}

func files(elements ...string) *folder { return &folder{path: filepath.Join(elements...)} }

func (f *folder) read(t *testing.T) map[string][]byte {
	contents := map[string][]byte{}
	lab.Check(t, filepath.WalkDir(f.path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(entry.Name(), ".sqlite") {
			contents[path], err = os.ReadFile(path)
		}
		if errors.Is(err, fs.ErrNotExist) { // The app has just removed it.
			delete(contents, path)
			return nil
		}
		return err
	}))
	return contents
}

func (f *folder) dump(t *testing.T) (all dump) {
	for path, content := range f.read(t) {
		name := strings.TrimPrefix(path, filepath.Dir(f.path))
		all = append(all, fmt.Sprintf("file\tname=%q\tsha256=%x", name, sha256.Sum256(content)))
	}
	return all
}

func (f *folder) save(t *testing.T) { f.saved = f.read(t) }

func (f *folder) restore(t *testing.T) {
	now := f.read(t)
	for path, content := range now {
		if saved, was := f.saved[path]; !was || string(saved) != string(content) {
			lab.Check(t, os.Remove(path))
			delete(now, path)
		}
	}
	for path, content := range f.saved {
		if _, is := now[path]; !is {
			lab.Check(t, os.MkdirAll(filepath.Dir(path), 0o700))
			lab.Check(t, os.WriteFile(path, content, 0o700))
		}
	}
}

// mariaDB is a server on the lab's port 3306, whose database "desk" the apps' account may use.
type mariaDB struct{ socket, saved string }

func startMariaDB(t *testing.T, dir string) *mariaDB {
	me, err := user.Current()
	lab.Check(t, err)
	m := &mariaDB{socket: "--socket=" + filepath.Join(dir, "socket")}
	common := []string{"--no-defaults", "--tmpdir=" + dir, "--datadir=" + filepath.Join(dir, "mariadb"), "--user=" + me.Username,
		"--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
		"--log-error=errors", "--tmpdir=" + dir}
	output(t, lab.Command(t, lab.Need(t, "mariadb-install-db"),
		append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...))
	realapp.Run(t, lab.Command(t, lab.Need(t, "mariadbd"),
		append(common, m.socket, "--bind-address=127.0.0.1", "--character-set-server=utf8mb4")...))
	lab.Eventually(t, "MariaDB to start", func() bool {
		return lab.Command(t, "mariadb-admin", m.client("ping")...).Run() == nil
	})
	m.run(t, fmt.Sprintf("create database desk; grant all on desk.* to %s@localhost identified by '%s'",
		realapp.User, realapp.Password))
	return m
}

func (m *mariaDB) client(more ...string) []string {
	return append([]string{"--no-defaults", m.socket, "--user=root", "--default-character-set=utf8mb4"}, more...)
}

// run returns the rows that the statements find, each table under a line with its columns' names.
func (m *mariaDB) run(t *testing.T, statements string) []string {
	cmd := lab.Command(t, "mariadb", m.client("--batch")...)
	cmd.Stdin = strings.NewReader(statements)
	return lines(output(t, cmd))
}

// load runs a file of testdata.
func (m *mariaDB) load(t *testing.T, name string) {
	statements, err := os.ReadFile(testdata(t, name))
	lab.Check(t, err)
	m.run(t, string(statements))
}

func (m *mariaDB) dump(t *testing.T) (all dump) {
	const marker = "(table)"
	tables := m.run(t, "show tables from desk")
	statements := fmt.Sprintf("select 'column' as `%s`, concat(table_name, '.', column_name) as name, column_type "+
		"from information_schema.columns where table_schema = 'desk';", marker)
	for _, table := range tables[min(1, len(tables)):] {
		statements += fmt.Sprintf("select '%s' as `%s`, t.* from desk.`%[1]s` t;", table, marker)
	}
	var names []string
	for _, row := range m.run(t, statements) {
		values := strings.Split(row, "\t")
		if values[0] == marker {
			names = values
			continue
		}
		for i := 1; i < len(values); i++ {
			values[i] = names[i] + "=" + values[i]
		}
		all = append(all, strings.Join(values, "\t"))
	}
	return all
}

func (m *mariaDB) save(t *testing.T) {
	m.saved = output(t, lab.Command(t, "mariadb-dump", m.client("--add-drop-database", "--databases", "desk")...))
}

func (m *mariaDB) restore(t *testing.T) { m.run(t, m.saved) }
