package store

import (
	"context"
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

// postings are the lists of the documents that have each key, which each database keeps in its own way.
type postings interface {
	// post adds documents, in the order of their ids.
	post(t *tx, owner string, ids []int64, texts map[int64]*Text)
	// list returns up to most ids below before, highest first, with commas between: one row is several times as fast to read as many.
	list(t *tx, owner, key string, within []string, before int64, most int) (ids string)
	count(t *tx, owner string, within []string) int
	// inOrder ends a query so that its rows come in the order of its json_each.
	inOrder() string
}

// Unindexed returns up to most of a user's documents that have no Text yet, with only ID and Record.
func (s *Store) Unindexed(ctx context.Context, owner string, most int) (documents []Document, err error) {
	err = s.read(ctx, func(t *tx) {
		var d Document
		t.each("SELECT documents.id, "+recordColumns+" FROM documents JOIN pages ON pages.id = page WHERE owner = ? AND NOT indexed ORDER BY documents.id LIMIT ?",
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

// putTexts must end its transaction.
func putTexts(t *tx, owner string, texts map[int64]*Text) {
	var ids []int64
	for id, text := range texts {
		if t.exec("UPDATE documents SET indexed = true WHERE id = ? AND NOT indexed", id) > 0 {
			t.exec("INSERT INTO texts VALUES (?, ?, ?)", id, text.Published, text.Words)
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	t.store.dialect.post(t, owner, ids, texts)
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
			before := int64(math.MaxInt64)
			if len(list.IDs) > 0 {
				before = list.IDs[len(list.IDs)-1]
			}
			for digits := range strings.SplitSeq(s.dialect.list(t, owner, list.Key, within, before, most), ",") {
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
			count = s.dialect.count(t, owner, within)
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
				FROM json_each(?) CROSS JOIN documents ON documents.id = CAST(value AS BIGINT) AND documents.owner = ?
				CROSS JOIN texts ON document = documents.id CROSS JOIN pages ON pages.id = documents.page
				LEFT JOIN cache ON hashed(cache.url) = hashed(documents.url) AND cache.owner = ''`+s.dialect.inOrder(),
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
