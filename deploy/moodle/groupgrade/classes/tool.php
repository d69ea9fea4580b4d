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

namespace local_groupgrade;

use stdClass;

defined('MOODLE_INTERNAL') || die();

global $CFG;
require_once($CFG->dirroot . '/mod/lti/locallib.php');

/**
 * groupgrade as an external tool: its registration, and the link through which a course launches it.
 *
 * @package    local_groupgrade
 * @copyright  2027 The groupgrade maintainers
 * @license    https://www.gnu.org/copyleft/gpl.html GNU GPL v3 or later
 */
class tool {
    /** @var string The custom parameter of a link that opens the course's quizzes and assignments. */
    private const PICKER = 'groupgrade_picker=1';

    /**
     * Where groupgrade is. Empty if the site is not connected.
     *
     * @return string
     */
    public static function address(): string {
        return rtrim((string) get_config('local_groupgrade', 'address'), '/');
    }

    /**
     * The site's active registration for that address, however it was made.
     *
     * @return stdClass|null
     */
    public static function find(): ?stdClass {
        global $DB;

        $active = ['course' => SITEID, 'state' => LTI_TOOL_STATE_CONFIGURED, 'ltiversion' => LTI_VERSION_1P3];
        foreach ($DB->get_records('lti_types', $active, 'id DESC') as $type) {
            if ($type->baseurl === self::address() . '/lti/launch') {
                return $type;
            }
        }
        return null;
    }

    /**
     * Registers groupgrade unless it already is. A second registration would not open the courses of the first.
     *
     * @return stdClass The registration.
     */
    public static function register(): stdClass {
        $address = self::address();
        return self::find() ?? lti_get_type(lti_add_type((object) ['state' => LTI_TOOL_STATE_CONFIGURED], (object) [
            'lti_typename' => 'groupgrade',
            'lti_description' => get_string('tool_desc', 'local_groupgrade'),
            'lti_ltiversion' => LTI_VERSION_1P3,
            'lti_toolurl' => "{$address}/lti/launch",
            'lti_redirectionuris' => "{$address}/lti/launch",
            'lti_initiatelogin' => "{$address}/lti/login",
            'lti_keytype' => LTI_JWK_KEYSET,
            'lti_publickeyset' => "{$address}/lti/jwks",
            'lti_contentitem' => 1,
            'lti_coursevisible' => LTI_COURSEVISIBLE_ACTIVITYCHOOSER,
            'lti_launchcontainer' => LTI_LAUNCH_CONTAINER_EMBED_NO_BLOCKS,
            'lti_organizationid_default' => LTI_DEFAULT_ORGID_SITEID,
            'lti_customparameters' => '',
            'lti_sendname' => LTI_SETTING_ALWAYS,
            'lti_sendemailaddr' => LTI_SETTING_ALWAYS,
            'lti_acceptgrades' => LTI_SETTING_DELEGATE,
            'ltiservice_gradesynchronization' => 2, // Grades and columns.
            'ltiservice_memberships' => 1,
        ]));
    }

    /**
     * The course's link to its quizzes and assignments. Moodle launches a tool only from an activity, so a course
     * that has none gets one, hidden from students.
     *
     * @param stdClass $course
     * @param stdClass $type The registration.
     * @return stdClass The activity's row of the lti table.
     */
    public static function link_in(stdClass $course, stdClass $type): stdClass {
        global $CFG, $DB;
        require_once($CFG->dirroot . '/course/modlib.php');

        foreach (get_fast_modinfo($course)->get_instances_of('lti') as $cm) {
            $link = $DB->get_record('lti', ['id' => $cm->instance, 'typeid' => $type->id]);
            if ($link && !$cm->deletioninprogress && str_contains($link->instructorcustomparameters ?? '', self::PICKER)) {
                return $link;
            }
        }
        $added = add_moduleinfo((object) [
            'modulename' => 'lti',
            'module' => $DB->get_field('modules', 'id', ['name' => 'lti'], MUST_EXIST),
            'name' => 'groupgrade',
            'intro' => '',
            'introformat' => FORMAT_HTML,
            'section' => 0,
            'visible' => 0,
            'cmidnumber' => '',
            'typeid' => $type->id,
            'instructorcustomparameters' => self::PICKER,
            'instructorchoiceacceptgrades' => LTI_SETTING_NEVER,
        ], $course);
        return $DB->get_record('lti', ['id' => $added->instance], '*', MUST_EXIST);
    }
}
