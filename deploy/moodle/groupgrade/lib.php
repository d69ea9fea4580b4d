<?php
// This file is part of Moodle - https://moodle.org/
//
// Moodle is free software: you can redistribute it and/or modify
// it under the terms of the GNU General Public License as published by
// the Free Software Foundation, either version 3 of the License, or
// (at your option) any later version.
//
// Moodle is distributed in the hope that it will be useful,
// but WITHOUT ANY WARRANTY; without even the implied warranty of
// MERCHANTABILITY or FITNESS FOR A PARTICULAR PURPOSE.  See the
// GNU General Public License for more details.
//
// You should have received a copy of the GNU General Public License
// along with Moodle.  If not, see <https://www.gnu.org/licenses/>.

/**
 * Callbacks.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_groupgrade\grader;
use local_groupgrade\tool;

/**
 * Adds "Grade in groups" to the menu of a quiz or an assignment, for those who may grade it.
 *
 * @param settings_navigation $navigation
 * @param context $context
 */
function local_groupgrade_extend_settings_navigation(settings_navigation $navigation, context $context): void {
    global $USER;

    $cm = $navigation->get_page()->cm;
    $menu = $navigation->find('modulesettings', navigation_node::TYPE_SETTING);
    if (!$cm || !$menu || !grader::may_grade($cm, $USER->id) || !tool::find()) {
        return;
    }
    $url = new moodle_url('/local/groupgrade/launch.php', ['id' => $cm->id, 'sesskey' => sesskey()]);
    $label = get_string('gradeingroups', 'local_groupgrade');
    $menu->add($label, $url, navigation_node::TYPE_SETTING, null, 'local_groupgrade');
}
