package access

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"strings"
)

// maxCredentials is the longest Authorization value that can hold a token.
const maxCredentials = 512

// digest is all that is stored of a token. A token is random, so a slow hash would add nothing.
type digest = [sha256.Size]byte

// Tokens says whose each token is. It never changes, so it is safe for concurrent use.
type Tokens struct {
	// byStart finds the one candidate by the start of its digest. The rest is compared in constant time.
	byStart map[[8]byte]holder
}

type holder struct {
	digest digest
	caller *Caller
}

// Len returns the number of tokens.
func (t *Tokens) Len() int { return len(t.byStart) }

// Authenticate returns the caller that an Authorization header proves, or nil. The token is
// a Bearer credential, or the password of a Basic one, or its user name if it has no password.
func (t *Tokens) Authenticate(authorization string) *Caller {
	scheme, credentials, _ := strings.Cut(authorization, " ")
	if len(credentials) > maxCredentials {
		return nil
	}
	var sent, decoded [maxCredentials]byte
	token := append(sent[:0], strings.TrimSpace(credentials)...)
	switch {
	case strings.EqualFold(scheme, "Bearer"):
	case strings.EqualFold(scheme, "Basic"):
		n, err := base64.StdEncoding.Decode(decoded[:], token)
		if err != nil {
			return nil
		}
		// A token has no colon, though a user name may.
		pair := bytes.TrimSuffix(decoded[:n], []byte(":"))
		token = pair[bytes.LastIndexByte(pair, ':')+1:]
	default:
		return nil
	}
	sum := sha256.Sum256(token)
	found := t.byStart[[8]byte(sum[:])]
	if len(token) == 0 || subtle.ConstantTimeCompare(sum[:], found.digest[:]) != 1 {
		return nil
	}
	return found.caller
}
