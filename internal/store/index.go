package store

import (
	"context"
	"hash/crc32"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Text is a page as the index holds it. The store gives its parts no meaning.
type Text struct {
	// Keys are what it is found by. Each is of letters, digits and underscores, in lower case.
	Keys      []string
	Words     []byte
	Published string
}

// A Document is a page in a user's index.
type Document struct {
	ID int64
	Record
	// Grant is the origin that a person typed to get here, or "".
	Grant                   string
	Published, LastModified string
	Words                   []byte
}

// Unindexed returns up to most of a user's documents that have no Text yet, with only ID and Record.
func (s *Store) Unindexed(ctx context.Context, owner string, most int) (documents []Document, err error) {
	err = s.read(ctx, func(t *tx) {
		var d Document
		t.each("SELECT documents.id, "+recordColumns+" FROM documents JOIN pages ON pages.id = page WHERE owner = ? AND indexed = 0 ORDER BY documents.id LIMIT ?",
			args{owner, most}, append(args{&d.ID}, d.columns()...), func() bool {
				documents, d = append(documents, d), Document{}
				return true
			})
	})
	return documents, err
}

// Index gives a user's documents their texts, by ID. One that has left, or has its text, is passed over.
func (s *Store) Index(ctx context.Context, owner string, texts map[int64]*Text) error {
	return s.write(ctx, func(t *tx) { putTexts(t, owner, texts) })
}

// putTexts must end its transaction: FTS5 writes a new segment whenever another statement comes
// between two of its own, or an id is out of order.
func putTexts(t *tx, owner string, texts map[int64]*Text) {
	var ids []int64
	for id, text := range texts {
		if t.exec("UPDATE documents SET indexed = 1 WHERE id = ? AND indexed = 0", id) > 0 {
			t.exec("INSERT INTO texts VALUES (?, ?, coalesce(?, x''))", id, text.Published, text.Words)
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	prefix := keyPrefix(owner)
	for _, id := range ids {
		t.exec("INSERT INTO postings (rowid, keys) VALUES (?, ?)", id, prefix+strings.Join(texts[id].Keys, " "+prefix))
	}
}

// keyPrefix gives each user lists of their own.
func keyPrefix(owner string) string {
	return strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(owner))), 36) + "_"
}

// anyOf is the FTS5 query for documents with any of the keys.
func anyOf(owner string, keys ...string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = `"` + keyPrefix(owner) + strings.ReplaceAll(key, `"`, `""`) + `"`
	}
	return "(" + strings.Join(quoted, " OR ") + ")"
}

// A List holds the documents that have a key, newest first, as far as it has been read.
type List struct {
	Key string
	IDs []int64
}

// ReadLists reads on in each list, by up to most documents. If there are keys to stay within, a
// document must have one of them too.
func (s *Store) ReadLists(ctx context.Context, owner string, lists []*List, within []string, most int) error {
	return s.read(ctx, func(t *tx) {
		for _, list := range lists {
			match, before := anyOf(owner, list.Key), int64(math.MaxInt64)
			if len(within) > 0 {
				match += " AND " + anyOf(owner, within...)
			}
			if len(list.IDs) > 0 {
				before = list.IDs[len(list.IDs)-1]
			}
			// One row is several times as fast to read as many.
			var ids string
			t.get(`SELECT coalesce(group_concat(rowid), '') FROM (
				SELECT rowid FROM postings WHERE postings MATCH ? AND rowid < ? ORDER BY rowid DESC LIMIT ?)`, args{match, before, most}, &ids)
			for digits := range strings.SplitSeq(ids, ",") {
				if id, err := strconv.ParseInt(digits, 10, 64); err == nil {
					list.IDs = append(list.IDs, id)
				}
			}
		}
	})
}

// CountDocuments returns the size of a user's index, or of its part that has one of some keys.
func (s *Store) CountDocuments(ctx context.Context, owner string, within []string) (count int, err error) {
	err = s.read(ctx, func(t *tx) {
		if len(within) == 0 {
			t.get("SELECT count FROM document_counts WHERE owner = ?", args{owner}, &count)
		} else {
			t.get("SELECT count(*) FROM postings WHERE postings MATCH ?", args{anyOf(owner, within...)}, &count)
		}
	})
	return count, err
}

// Documents returns the first of a user's documents that are wanted, up to most, in the order of
// ids. They have no Words until they are wanted.
func (s *Store) Documents(ctx context.Context, owner string, ids []int64, most int, wanted func(Document) bool) (documents []Document, err error) {
	err = s.read(ctx, func(t *tx) {
		for chunk := range slices.Chunk(ids, 4*most) {
			var d Document
			t.each(`SELECT documents.id, granted, published, coalesce(last_modified, ''), `+recordColumns+`
				FROM json_each(?) CROSS JOIN documents ON documents.id = value AND documents.owner = ?
				CROSS JOIN texts ON document = documents.id CROSS JOIN pages ON pages.id = documents.page
				LEFT JOIN cache ON cache.url = documents.url AND cache.owner = ''`,
				args{asJSON{chunk}, owner}, append(args{&d.ID, &d.Grant, &d.Published, &d.LastModified}, d.columns()...), func() bool {
					if wanted(d) {
						documents = append(documents, d)
					}
					d = Document{}
					return len(documents) < most
				})
			if len(documents) == most {
				break
			}
		}
		for i := range documents {
			t.get("SELECT words FROM texts WHERE document = ?", args{documents[i].ID}, &documents[i].Words)
		}
	})
	return documents, err
}
