package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"airlock/shared/fault"
)

// EnvVar holds settings, as JSON or YAML, that win over the file's key by key. The DSH bundle sets it.
const EnvVar = "AIRLOCK_SETTINGS"

// Home returns $DSH_HOME, which defaults to ~/.dsh.
func Home() (string, error) {
	home := os.Getenv("DSH_HOME")
	if strings.TrimSpace(home) == "" {
		home = "~/.dsh"
	}
	home, err := absolute(home, "")
	if err != nil {
		return "", fault.New(fault.InvalidArgs, "no-home", "there is no folder for Airlock's files: %v", err).
			Fix("Set DSH_HOME to one.")
	}
	return home, nil
}

// File returns the path of the settings file under home.
func File(home string) string { return filepath.Join(home, "airlock", "config.yaml") }

// Load reads file, or else the one under home if it exists, and then [EnvVar].
func Load(file, home string) (Settings, error) {
	s := Default()
	optional := file == ""
	if optional {
		file = File(home)
	}
	text, err := os.ReadFile(file)
	switch {
	case err == nil:
		err = s.apply(text, file, filepath.Dir(file))
	case optional && errors.Is(err, fs.ErrNotExist):
		err = nil
	default:
		err = fault.New(fault.InvalidArgs, "settings-file", "the settings cannot be read: %v", err).
			Fix("Check the path and the file's permissions.")
	}
	if overrides := os.Getenv(EnvVar); err == nil && overrides != "" {
		err = s.apply([]byte(overrides), EnvVar+" (in DSH, the row's config)", "")
	}
	return s, err
}

// apply sets the keys that a YAML or JSON text gives. Relative paths in it start at dir.
func (s *Settings) apply(text []byte, source, dir string) error {
	pairs, err := readPairs(text)
	if err != nil {
		return fault.New(fault.InvalidArgs, "settings-syntax", "the settings in %s cannot be read: %v", source, err).
			Fix(`Write only "key: value" lines of YAML or a JSON object, as UTF-8. ` +
				`Use plain spaces, not tabs or no-break spaces, and # for comments. ` +
				`Put "*.example.com" in quotes, and Windows paths in single quotes.`)
	}
	keys, seen := s.keys(), map[string]bool{}
	for pair := range slices.Chunk(pairs, 2) {
		name, value := pair[0].Value, pair[1]
		where := fmt.Sprintf(" in %s, line %d,", source, pair[0].Line)
		at := slices.IndexFunc(keys, func(k key) bool { return k.name == name })
		switch {
		case at < 0:
			return unknownKey(name, where, keys)
		case seen[name]:
			return fault.New(fault.InvalidArgs, "bad-setting", "the setting %s%s is given twice", name, where).
				Fix("Keep one of the two.")
		}
		seen[name] = true
		if err := s.set(keys[at], value, dir); err != nil {
			return keys[at].refusal(where, err)
		}
	}
	s.Sources = append(s.Sources, source)
	return nil
}

// readPairs returns the keys and values of the one mapping in text, alternating.
func readPairs(text []byte) ([]*yaml.Node, error) {
	if json.Valid(text) { // the one escape of JSON that the YAML library lacks
		text = []byte(strings.NewReplacer(`\\`, `\\`, `\/`, `/`).Replace(string(text)))
	}
	var pairs []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return pairs, nil
		} else if err != nil {
			return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
		}
		root := document.Content[0]
		if root.Kind != yaml.MappingNode && root.ShortTag() != "!!null" {
			return nil, fmt.Errorf("line %d is not a key, a colon, a space and a value", root.Line)
		}
		pairs = append(pairs, root.Content...)
	}
}

// set keeps the decoder's own errors to itself, since they quote the value, which may hold a password.
func (s *Settings) set(k key, node *yaml.Node, dir string) (err error) {
	if node.ShortTag() == "!!null" {
		return nil
	}
	wrongKind := errors.New("the value is of the wrong kind")
	if target, isNumber := k.value.(*int); isNumber {
		var value float64 // decoding to int would round 1.5
		if node.ShortTag() == "!!str" {
			return errors.New("the value is text; write a number with no quotes, unit or separator")
		}
		if node.Decode(&value) != nil || value != math.Trunc(value) {
			return wrongKind
		}
		if math.Abs(value) > math.MaxInt32 {
			return errOutOfRange
		}
		*target = int(value)
	} else if node.Decode(k.value) != nil {
		return wrongKind
	}
	// The decoder drops an empty item, and an empty allowHosts allows every host.
	items, isList := k.value.(*[]string)
	if isList && node.Kind == yaml.SequenceNode && len(*items) != len(node.Content) {
		return errors.New("an item of the list is empty")
	}
	if path, isText := k.value.(*string); isText && s.holdsPath(path) {
		*path, err = absolute(*path, dir)
		if err != nil {
			return err
		}
	}
	if k.value == &s.MaxResponseBytes {
		s.responseLimitGiven = true
	}
	return k.check()
}

// holdsPath says whether a field of s names a file or a folder.
func (s *Settings) holdsPath(field *string) bool {
	if *field == "" {
		return false
	}
	switch field {
	case &s.ChromePath:
		return filepath.Base(*field) != *field // a bare name is looked for on PATH
	case &s.ProxyScript:
		return !isURL(*field)
	}
	return field == &s.CAFile || field == &s.DownloadDir
}

func unknownKey(name, where string, keys []key) error {
	refusal := fault.New(fault.InvalidArgs, "unknown-setting", "the setting %.60q%s is unknown", name, where)
	plain := strings.NewReplacer("_", "", "-", "").Replace(name)
	var names []string
	for _, k := range keys {
		if strings.EqualFold(k.name, plain) || strings.EqualFold(k.name, plain+"s") ||
			strings.EqualFold(k.name, plain+"Ms") {
			return refusal.Fix("Write it as %s.", k.name)
		}
		names = append(names, k.name)
	}
	return refusal.Fix("The settings are %s.", strings.Join(names, ", "))
}

func absolute(path, dir string) (string, error) {
	if rest, found := strings.CutPrefix(path, "~"); found && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Abs(path)
}
