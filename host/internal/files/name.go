package files

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// maxNameBytes leaves room for a number, and for a folder within Windows' 260 characters.
	maxNameBytes      = 120
	maxExtensionBytes = 20
	unnamed           = "download"
)

// device matches the names that Windows takes for a device, whatever follows their first dot.
var device = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|clock\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// runnable lists the extensions that make a file a program whatever its mode, or that a file manager acts on
// as soon as it shows the folder.
var runnable = strings.Fields(`.appref-ms .bat .chm .cmd .com .command .cpl .desktop .dll .exe .hta .inf .jar .js .jse
	.library-ms .lnk .local .msc .msi .pif .ps1 .reg .scf .scr .searchconnector-ms .url .vbe .vbs .wsf .wsh`)

// SafeName makes a server's suggestion the name of a plain, visible file, the same on Windows, macOS and Linux.
func SafeName(suggested string) string {
	name := suggested[strings.LastIndexAny(suggested, `/\`)+1:]
	name = strings.Map(safeRune, name)
	name = strings.TrimLeft(name, ". -") // a leading dash would read as a command's option
	name = trimEnd(shorten(trimEnd(name)))
	if name == "" {
		return unnamed
	}
	if device.MatchString(name) {
		name = "_" + name
	}
	lower := strings.ToLower(name)
	if slices.Contains(runnable, path.Ext(lower)) || lower == "desktop.ini" {
		name += ".download"
	}
	return name
}

func safeRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.Is(unicode.Cf, r): // invisible, and some reverse the text that follows
		return -1
	case !unicode.IsGraphic(r) || r == unicode.ReplacementChar || strings.ContainsRune(`<>:"|?*`, r):
		return '_'
	}
	return r
}

// trimEnd drops what Windows would drop in silence.
func trimEnd(name string) string { return strings.TrimRight(name, ". ") }

func shorten(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	stem, extension := splitExtension(name)
	return strings.ToValidUTF8(stem[:maxNameBytes-len(extension)], "") + extension
}

func splitExtension(name string) (stem, extension string) {
	extension = path.Ext(name)
	if len(extension) > maxExtensionBytes {
		return name, ""
	}
	return strings.TrimSuffix(name, extension), extension
}
