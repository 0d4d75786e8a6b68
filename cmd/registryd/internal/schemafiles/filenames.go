package schemafiles

import (
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/registryd/registryd/internal/subject"
	"github.com/registryd/registryd/schema"
)

const (
	// maxNameLength leaves room for a suffix in the 255 bytes of most file systems.
	maxNameLength = 200
	maxPathDepth  = 16
)

var (
	unsafeCharacters = regexp.MustCompile(`^[.-]|[^\pL\pN._-]|\.$`)
	// reservedNames are Windows' devices, and what Load would skip or take for something else.
	reservedNames = regexp.MustCompile(`(?i)^((con|prn|aux|nul|com\d|lpt\d)(\.|$)|node_modules$|registryd\.ya?ml$|$)`)
)

// fileNames hands out paths that stay inside a folder, are valid on every system and
// differ in more than case. It counts how often each was asked for.
type fileNames map[string]int

// claim returns a new path under folder for a name in a context. A name that already
// is a schema file's path keeps its folders.
func (taken fileNames) claim(folder, context, name string, format schema.Type) string {
	var folders []string
	if context != subject.DefaultContext {
		folders = append(folders, context[1:])
	}
	if extension := extensions[format]; strings.HasSuffix(name, extension) {
		name = strings.TrimSuffix(name, extension)
		if parts := strings.Split(name, "/"); len(parts) <= maxPathDepth && len(name) <= maxNameLength {
			folders, name = append(folders, parts[:len(parts)-1]...), parts[len(parts)-1]
		}
	}
	for _, part := range folders {
		if part = safeName(part); TypeOf(part) != "" {
			part += "_"
		}
		folder = path.Join(folder, part)
	}
	base := path.Join(folder, safeName(name))
	candidate := base + extensions[format]
	for first := strings.ToLower(candidate); taken[strings.ToLower(candidate)] > 0; {
		taken[first]++
		candidate = base + "-" + strconv.Itoa(taken[first]) + extensions[format]
	}
	taken[strings.ToLower(candidate)] = 1
	return candidate
}

func safeName(name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxNameLength)], "")
	name = unsafeCharacters.ReplaceAllString(name, "_")
	if reservedNames.MatchString(name) {
		return "_" + name
	}
	return name
}
