// SPDX-License-Identifier: GPL-2.0-or-later
#include "debuginfo/dwarf_split.h"

#include "common/file.h"
#include "debuginfo/dwarf_reader.h"

bool dwarf_enter_split_unit(Dwarf_Die *unit)
{
	Dwarf_Die split;
	uint8_t type;

	if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) ||
	    type != DW_UT_skeleton || !split.addr)
		return false;
	*unit = split;
	return true;
}

static const char *text_of(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr(die, attribute, &found));
}

const char *dwarf_missing_split_file(struct dwarf_file *file)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (dwarf_get_units(file->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
		const char *name = text_of(&die, DW_AT_dwo_name) ?:
								   text_of(&die, DW_AT_GNU_dwo_name),
			   *folder = text_of(&die, DW_AT_comp_dir);

		if (name && !dwarf_enter_split_unit(&die))
			return *name == '/' || !folder ? name :
							 path_join(file->arena, folder, name);
	}
	return NULL;
}
