// SPDX-License-Identifier: GPL-2.0-or-later
#include "common/module_file.h"

#include "common/elf_image.h"
#include "runtime/shared/abi.h"

_Static_assert(sizeof(MODULE_PLACEHOLDER) == MODULE_NAME_MAX + 1, "the placeholder fills a name");

bool module_name_is_valid(const char *name)
{
	return *name && strlen(name) <= MODULE_NAME_MAX &&
	       !name[strspn(name,
			    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")];
}

/* Finds the name in .modinfo, and how many bytes it and the NULs after it take. */
static char *find_name(const struct strbuf *image, size_t *room)
{
	struct elf_section info;
	char *end;

	if (!elf_image_section(image->data, image->length, ".modinfo", &info) || !info.size ||
	    info.data[info.size - 1])
		return NULL;
	end = info.data + info.size;
	for (char *at = info.data; at < end; at += strlen(at) + 1) {
		if (!starts_with(at, "name="))
			continue;
		at += strlen("name=");
		for (*room = strlen(at); at + *room < end && !at[*room];)
			++*room;
		return at;
	}
	return NULL;
}

const char *module_file_name(const struct strbuf *image)
{
	size_t room;

	return find_name(image, &room);
}

bool module_file_rename(struct strbuf *image, const char *name)
{
	struct elf_section module;
	size_t room;
	char *listed = find_name(image, &room), *field;

	if (!listed || !*listed || !module_name_is_valid(name) || strlen(name) >= room ||
	    !elf_image_section(image->data, image->length, ".gnu.linkonce.this_module", &module))
		return false;
	field = memmem(module.data, module.size, listed, strlen(listed) + 1);
	if (!field || module.data + module.size - field <= MODULE_NAME_MAX)
		return false;
	strncpy(field, name, MODULE_NAME_MAX + 1);
	strncpy(listed, name, room);
	return true;
}

bool module_file_is_signed(const struct strbuf *image)
{
	size_t length = strlen(MODULE_SIGNATURE_MARK);

	return image->length >= length &&
	       !memcmp(image->data + image->length - length, MODULE_SIGNATURE_MARK, length);
}

const char *metadata_parse(struct arena *arena, const char *data, size_t size,
			   struct metadata *metadata)
{
	const char *end = data + size;
	int64_t version;

	*metadata = (struct metadata){};
	if (!size || end[-1])
		return "its metadata is damaged";
	while (data < end && *data) {
		const char *value = data + strlen(data) + 1;

		if (value >= end)
			return "its metadata is damaged";
		vec_push(arena, metadata, (struct metadata_item){ .key = data, .value = value });
		data = value + strlen(value) + 1;
	}
	if (!parse_number(metadata_get(metadata, "version") ?: "", &version) || version < 1)
		return "its metadata is damaged";
	return version > TW_ABI_VERSION ? "it was built by a newer Tapwright" : NULL;
}

const char *module_file_metadata(struct arena *arena, const struct strbuf *image,
				 struct metadata *metadata)
{
	struct elf_section section;

	if (!module_file_name(image))
		return "it is not a kernel module";
	if (!elf_image_section(image->data, image->length, TW_METADATA_SECTION, &section))
		return "it was not built by Tapwright";
	return metadata_parse(arena, section.data, section.size, metadata);
}

const char *metadata_get(const struct metadata *metadata, const char *key)
{
	vec_for_each(item, metadata)
		if (streq(item.key, key))
			return item.value;
	return NULL;
}

struct strings metadata_get_all(struct arena *arena, const struct metadata *metadata,
				const char *key)
{
	struct strings values = {};

	vec_for_each(item, metadata)
		if (streq(item.key, key))
			vec_push(arena, &values, item.value);
	return values;
}
