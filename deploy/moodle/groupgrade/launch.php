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
 * Opens one quiz or assignment in groupgrade.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */

use local_groupgrade\grader;
use local_groupgrade\tool;

require(__DIR__ . '/../../config.php');
require_once($CFG->dirroot . '/mod/lti/locallib.php');

[$course, $cm] = get_course_and_cm_from_cmid(required_param('id', PARAM_INT));
require_login($course, false, $cm);
require_sesskey();
$PAGE->set_url('/local/groupgrade/launch.php', ['id' => $cm->id]);

if (!grader::may_grade($cm, $USER->id)) {
    throw new moodle_exception('maynotgrade', 'local_groupgrade', $cm->url);
}
$type = tool::find();
if (!$type) {
    throw new moodle_exception('notconnected', 'local_groupgrade', $cm->url);
}

$link = tool::link_in($course, $type);
if (!get_fast_modinfo($course->id)->get_instances_of('lti')[$link->id]->uservisible) {
    throw new moodle_exception('linkhidden', 'local_groupgrade', $cm->url);
}
// The login's target names the activity. It only saves a click: groupgrade asks for itself what the person may grade.
$kind = $cm->modname === 'quiz' ? 'quiz' : 'assignment';
$link->toolurl = "{$type->baseurl}?open={$kind}-{$cm->instance}";
$linkcm = get_coursemodule_from_instance('lti', $link->id, $course->id, false, MUST_EXIST);
echo lti_initiate_login($course->id, $linkcm->id, $link, lti_get_type_type_config($type->id));
