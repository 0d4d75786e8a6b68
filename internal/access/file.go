package access

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"

	"github.com/registryd/registryd/internal/subject"
)

const (
	// tokenPrefix lets people and secret scanners recognize a token.
	tokenPrefix = "rgd_"
	maxName     = 200
	fileHeading = "# registryd tokens, one a line. Delete a line to revoke its token.\n"
)

// reservedNames are the authors that the change feed shows for writes without a token.
var reservedNames = []string{Anonymous.Name, "registryd"}

// Rights lists subject prefixes by the right that a token has on them. "*" is every subject.
type Rights struct {
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
	Admin []string `json:"admin,omitempty"`
}

// entry is a line of the token file. It is JSON so that a line cut short is an error, and not a shorter prefix.
type entry struct {
	Name string `json:"name"`
	Rights
	SHA256 string `json:"sha256"`
}

// ParseTokens reads a token file. Its errors quote no hash and no line, where a token may have been pasted.
func ParseTokens(text []byte) (*Tokens, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty: add a token with `registryd token`, or a # comment to let nobody in")
	}
	tokens, number := &Tokens{byStart: map[[8]byte]holder{}}, 0
	for line := range bytes.Lines(text) {
		number++
		if err := tokens.add(bytes.TrimSpace(line)); err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
	}
	return tokens, nil
}

func (t *Tokens) add(line []byte) error {
	var e entry
	switch {
	case bytes.ContainsAny(line, "\r\x00"):
		return errors.New("save the file as UTF-8, with LF or CRLF line ends")
	case len(line) == 0, line[0] == '#':
		return nil
	case !utf8.Valid(line):
		return errors.New("save the file as UTF-8")
	case json.Unmarshal(line, &e, json.RejectUnknownMembers(true)) != nil:
		return errors.New(`it is not one JSON object with "name", "sha256" and lists of prefixes under "read", "write" or "admin"`)
	}
	sum, err := hex.DecodeString(e.SHA256)
	if err != nil || len(sum) != sha256.Size {
		return errors.New(`"sha256" must be the token's hash, as 64 hex digits`)
	}
	caller, err := e.caller()
	if err != nil {
		return err
	}
	if other, taken := t.byStart[[8]byte(sum)]; taken {
		return fmt.Errorf("an earlier line gives the same token to %q", other.caller.Name)
	}
	t.byStart[[8]byte(sum)] = holder{digest(sum), caller}
	return nil
}

func (e *entry) caller() (*Caller, error) {
	if strings.TrimSpace(e.Name) == "" || len(e.Name) > maxName || !isText(e.Name) || slices.Contains(reservedNames, e.Name) {
		return nil, fmt.Errorf("a token needs a name of up to %d bytes, without control characters, other than %q", maxName, reservedNames)
	}
	caller := &Caller{Name: e.Name}
	for right, patterns := range [...][]string{Read: e.Read, Write: e.Write, Admin: e.Admin} {
		for _, pattern := range patterns {
			prefix, err := parsePrefix(pattern)
			if err != nil {
				return nil, err
			}
			caller.Grants = append(caller.Grants, Grant{Right(right), prefix})
		}
	}
	if len(caller.Grants) == 0 {
		return nil, errors.New("a token needs the read, write or admin right on at least one prefix")
	}
	return caller, nil
}

// parsePrefix takes only "*" for every subject, so that an unset shell variable grants nothing.
func parsePrefix(pattern string) (string, error) {
	prefix := subject.Canonical(strings.TrimSuffix(pattern, "*"))
	if pattern != "*" && (prefix == "" || strings.Contains(prefix, "*") || !isText(prefix)) {
		return "", fmt.Errorf(`%q is not a prefix: give the start of the subjects' names, ":.name:" for a context, or "*" for all`, pattern)
	}
	return prefix, nil
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

// AddToken makes a token and adds its hash to a file, which it creates if need be. It appends in
// one write, so the file keeps its owner and mode, and commands that run together lose no line.
func AddToken(path, name string, rights Rights) (token string, err error) {
	token = tokenPrefix + rand.Text()
	sum := sha256.Sum256([]byte(token))
	e := entry{name, rights, hex.EncodeToString(sum[:])}
	if _, err := e.caller(); err != nil {
		return "", err
	}
	line, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return "", err
	}
	defer file.Close()
	old, err := io.ReadAll(file)
	if err != nil {
		return "", err
	}
	var added []byte
	if len(old) == 0 {
		added = []byte(fileHeading)
	} else if !bytes.HasSuffix(old, []byte("\n")) {
		added = []byte("\n")
	}
	added = append(append(added, line...), '\n')
	if _, err := ParseTokens(append(old, added...)); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	if _, err := file.Write(added); err != nil {
		return "", err
	}
	return token, file.Sync()
}
