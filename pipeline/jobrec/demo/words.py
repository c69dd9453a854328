"""What generated postings are made of."""

from typing import NamedTuple


class Occupation(NamedTuple):
    name: str
    industry: str
    titles: str
    """Four in English that share few words, then one in Japanese."""
    duties: str
    """Five in English, then one in Japanese."""


OCCUPATIONS = (
    Occupation(
        "software",
        "technology",
        "Backend Engineer|Web Developer|Mobile Programmer|Platform Architect|ソフトウェアエンジニア",
        "design services|review code|automate releases|fix outages|write tests|ウェブサービスの設計と開発",
    ),
    Occupation(
        "nursing",
        "healthcare",
        "Ward Nurse|Care Assistant|Clinic Midwife|Paramedic|看護師",
        "care for patients|give medication|keep charts|support families|dress wounds|病棟での患者のケア",
    ),
    Occupation(
        "sales",
        "retail",
        "Account Executive|Sales Representative|Store Manager|Business Developer|法人営業",
        "win customers|negotiate contracts|present products|plan campaigns|grow revenue|新規顧客への提案",
    ),
    Occupation(
        "logistics",
        "transport",
        "Delivery Driver|Warehouse Picker|Forklift Operator|Fleet Dispatcher|配送ドライバー",
        "load trucks|plan routes|count stock|pack orders|track shipments|荷物の配送と在庫管理",
    ),
    Occupation(
        "cooking",
        "hospitality",
        "Line Cook|Pastry Chef|Kitchen Porter|Baker|調理スタッフ",
        "prepare meals|plan menus|order ingredients|bake bread|serve banquets|料理の仕込みと調理",
    ),
    Occupation(
        "accounting",
        "finance",
        "Accountant|Payroll Clerk|Financial Controller|Tax Auditor|経理担当",
        "close the books|file returns|pay invoices|draft budgets|reconcile accounts|月次決算と請求書の処理",
    ),
    Occupation(
        "teaching",
        "education",
        "English Teacher|Maths Tutor|Nursery Educator|Language Instructor|塾講師",
        "plan lessons|mark homework|coach students|meet parents|set exams|生徒への学習指導",
    ),
    Occupation(
        "data",
        "technology",
        "Data Analyst|Research Scientist|Statistician|Machine Learning Engineer|データアナリスト",
        "build dashboards|train models|run experiments|write queries|forecast demand|データ分析とレポート作成",
    ),
)
# Largest first: the first three are in Japan, where some postings are in Japanese.
PLACES = ("Tokyo", "Osaka", "Fukuoka", "Singapore", "Sydney")
JAPANESE_PLACES = 3
EMPLOYMENT_TYPES = ("full-time", "part-time", "contract")
LEVELS = ("", "Junior ", "Senior ", "Lead ")
PERKS = ("Flexible hours.", "Training is provided.", "Paid commute.", "Yearly bonus.", "Small team.", "No weekends.")
JAPANESE_PERKS = ("未経験歓迎。", "研修あり。", "交通費支給。", "賞与あり。", "少人数の職場。", "土日休み。")
COMPANY_STARTS = ("Blue", "North", "Silver", "Quiet", "Bright", "Green", "Open", "Little")
COMPANY_ENDS = ("Harbour", "Lantern", "Meadow", "Bridge", "Summit", "Orchard", "Compass", "River")
